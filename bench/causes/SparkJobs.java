import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/**
 * Spark jobs with one known cause of slowness each. `planted` is false in the twin that has the
 * cause fixed. Most tasks sleep in proportion to their records, so that two cores can play sixteen.
 *
 * Usage: SparkJobs RUN...   where a RUN is "method planted|fixed setting=value..."
 */
public final class SparkJobs {
    private static final ThreadLocal<long[]> OWED_MICROS = ThreadLocal.withInitial(() -> new long[1]);

    /** Longer sleeps make the CPU time of sixteen tasks on two cores negligible. Local mode only. */
    private static volatile int slowdown = 1;

    private final SparkSession spark;
    private final JavaSparkContext context;
    private final boolean planted;

    private SparkJobs(SparkSession spark, boolean planted) {
        this.spark = spark;
        this.context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        this.planted = planted;
    }

    public static void main(String[] runs) throws Exception {
        for (String run : runs) {
            String[] words = run.split(" ");
            SparkConf conf = new SparkConf();
            for (int i = 2; i < words.length; i++) {
                String[] setting = words[i].split("=", 2);
                conf.set(setting[0], setting[1]);
            }
            slowdown = conf.getInt("spark.jobs.slowdown", 1);
            try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
                SparkJobs jobs = new SparkJobs(spark, words[1].equals("planted"));
                SparkJobs.class.getDeclaredMethod(words[0]).invoke(jobs);
            }
        }
        System.exit(0);
    }

    // Building blocks

    /** Stands for the work on one record. Sleeps in steps that the clock can keep. */
    private static void work(long micros) throws InterruptedException {
        long[] owed = OWED_MICROS.get();
        owed[0] += micros * slowdown;
        if (owed[0] >= 10_000) {
            long start = System.nanoTime();
            Thread.sleep(owed[0] / 1000);
            owed[0] -= Math.min(owed[0], (System.nanoTime() - start) / 1000);
        }
    }

    private static <T> JavaRDD<T> costing(JavaRDD<T> records, long microsEach) {
        return records.map(record -> {
            work(microsEach);
            return record;
        });
    }

    private JavaRDD<Integer> numbers(int count, int partitions) {
        return context.parallelize(IntStream.range(0, count).boxed().toList(), partitions);
    }

    private static JavaRDD<Integer> shuffled(JavaRDD<Integer> records, int partitions) {
        return records.mapToPair(n -> new Tuple2<>(n, n)).partitionBy(new HashPartitioner(partitions)).keys();
    }

    /** Offers work(value, micros) to SQL. */
    private Dataset<Row> rows(long count, int partitions) {
        UDF2<Long, Integer, Long> work = (value, micros) -> {
            work(micros);
            return value;
        };
        spark.udf().register("work", org.apache.spark.sql.functions.udf(work, DataTypes.LongType).asNondeterministic());
        return spark.range(0, count, 1, partitions).toDF();
    }

    private static void drain(Dataset<Row> rows) {
        rows.write().format("noop").mode("overwrite").save();
    }

    /** Executors join one by one, and a job that starts before the last has fewer slots. */
    private void warmExecutors() {
        int slots = context.getConf().getInt("spark.cores.max", 8);
        costing(shuffled(numbers(slots, slots), slots), 50_000).count();
    }

    private static boolean onExecutor(String id) {
        return SparkEnv.get().executorId().equals(id);
    }

    // skew

    void skewedKey() {
        boolean hot = planted;
        JavaPairRDD<Integer, Integer> pairs = costing(numbers(16_000, 8), 400)
            .mapToPair(n -> new Tuple2<>(hot && n % 10 < 6 ? 3 : n, n));
        costing(pairs.partitionBy(new HashPartitioner(16)).values(), 600).count();
    }

    void skewedJoin() {
        Dataset<Row> orders = rows(40_000, 8).withColumn("customer", expr(planted ? "if(id % 2 = 0, 7, id % 4000)" : "id % 4000"));
        Dataset<Row> customers = rows(4000, 4).select(col("id").as("customer"), expr("id * 3 as region"));
        drain(orders.join(customers, "customer").select(expr("work(id + region, 250)")));
    }

    /** gzip cannot be split, so each file is one task. */
    void writeUnevenFiles() {
        boolean uneven = planted;
        JavaRDD<Integer> lines = numbers(24_000, 4).mapToPair(n -> new Tuple2<>(uneven && n % 3 == 0 ? 0 : n / 3, n))
            .partitionBy(new HashPartitioner(8)).values();
        lines.saveAsTextFile("uneven-" + planted, org.apache.hadoop.io.compress.GzipCodec.class);
    }

    void skewedInput() {
        costing(context.textFile("uneven-" + planted), 500).count();
    }

    // spill: the twins differ in their settings

    void groupValues() {
        numbers(2, 2).flatMapToPair(part -> IntStream.range(0, 900_000).mapToObj(n -> new Tuple2<>(n * 2 + part, n)).iterator())
            .mapPartitionsToPair(pairs -> pairs, true).reduceByKey(Integer::sum, 2).count();
    }

    void sortRows() {
        Dataset<Row> wide = rows(3_000_000, 2).select(expr("hash(id) as key"), expr("repeat(hex(xxhash64(id)), 4) as text"));
        drain(wide.sortWithinPartitions("key"));
    }

    // gc: the twins differ in their heap

    void churnObjects() {
        numbers(4, 4).foreach(part -> {
            long[][] live = new long[3_000_000][];
            for (int i = 0; i < 24_000_000; i++)
                live[i % live.length] = new long[] {i, part};
            work(500_000);
        });
    }

    void rebuildLookup() {
        numbers(6, 6).foreach(part -> {
            for (int round = 0; round < 3; round++) {
                Map<Integer, String> lookup = new HashMap<>();
                for (int i = 0; i < 1_200_000; i++)
                    lookup.put(i, "value-" + i);
                work(200_000);
            }
        });
    }

    // tiny-tasks

    void manyPartitions() {
        costing(numbers(3000, planted ? 3000 : 4), 500).count();
    }

    void manyShufflePartitions() {
        spark.conf().set("spark.sql.shuffle.partitions", planted ? 2000 : 4);
        drain(rows(20_000, 2).groupBy(expr("id % 5000 as key")).count());
    }

    // idle-cores

    void fewPartitions() {
        costing(numbers(8000, 8), 800).count();
        costing(numbers(8000, planted ? 2 : 8), 1200).count();
    }

    void coalescedOutput() {
        Dataset<Row> scored = rows(10_000, 8).select(expr("work(id, 500)"));
        drain(planted ? scored.coalesce(1) : scored.repartition(1));
    }

    // driver-gap

    void pauseBetweenJobs() throws InterruptedException {
        costing(numbers(8000, 16), 1200).count();
        if (planted)
            Thread.sleep(5000);
        costing(numbers(8000, 16), 1200).count();
    }

    void loopOnDriver() throws InterruptedException {
        for (int round = 0; round < 6; round++) {
            List<Integer> collected = costing(numbers(800, 8), 3000).collect();
            for (int i = 0; planted && i < collected.size(); i++)
                work(1000);
        }
    }

    // task-failures

    void flakyTasks() {
        boolean flaky = planted;
        numbers(8, 8).foreach(part -> {
            work(1_500_000);
            if (flaky && part % 2 == 1 && TaskContext.get().attemptNumber() < 2)
                throw new java.io.IOException("connection reset by the rates service");
        });
    }

    void flakyReducers() {
        boolean flaky = planted;
        shuffled(costing(numbers(2400, 8), 2000), 24).foreachPartition(records -> {
            work(700_000);
            if (flaky && TaskContext.get().attemptNumber() == 0)
                throw new IllegalStateException("lease expired");
        });
    }

    // executor-lost

    private static void dieOnce(String marker) throws Exception {
        if (onExecutor("1") && Path.of(marker).toFile().createNewFile())
            Runtime.getRuntime().halt(137);
    }

    private JavaRDD<Integer> dying(JavaRDD<Integer> records, int fromPartition) throws Exception {
        boolean dies = planted;
        String marker = Files.createTempDirectory(Path.of("."), "died").toAbsolutePath() + "/once";
        return records.mapPartitions(each -> {
            work(1_000_000);
            if (dies && TaskContext.getPartitionId() >= fromPartition)
                dieOnce(marker);
            return each;
        });
    }

    void lostInMap() throws Exception {
        warmExecutors();
        shuffled(dying(numbers(3200, 32), 24), 8).count();
    }

    void lostInReduce() throws Exception {
        warmExecutors();
        dying(shuffled(costing(numbers(3200, 16), 7000), 24), 8).count();
    }

    // fetch-wait: the twins differ in their network

    void shuffleBytes() {
        warmExecutors();
        numbers(4000, 8).mapToPair(n -> {
            byte[] payload = new byte[10_000];
            new Random(n).nextBytes(payload);
            work(2000);
            return new Tuple2<>(n / 7, payload);
        }).partitionBy(new HashPartitioner(16)).foreach(pair -> work(2000));
    }

    void shuffleTwice() {
        warmExecutors();
        JavaPairRDD<Integer, byte[]> pairs = numbers(1000, 8).mapToPair(n -> {
            byte[] payload = new byte[20_000];
            new Random(n).nextBytes(payload);
            return new Tuple2<>(n, payload);
        });
        pairs.partitionBy(new HashPartitioner(8)).mapToPair(pair -> new Tuple2<>(pair._1 / 8, pair._2))
            .partitionBy(new HashPartitioner(8)).foreach(pair -> work(12_000));
    }

    // small-files

    void writeEventFiles() {
        rows(60_000, 2).withColumn("day", expr(planted ? "id div 100" : "id div 30000"))
            .write().option("maxRecordsPerFile", planted ? 100 : 0).parquet("events-" + planted);
    }

    void readEventFiles() {
        drain(spark.read().parquet("events-" + planted).select(expr("sum(id)")));
    }

    void writeByDay() {
        rows(60_000, 2).withColumn("day", expr(planted ? "id % 150" : "id div 30000"))
            .write().partitionBy("day").mode("overwrite").parquet("by-day");
    }

    // slow-node: the same records take longer on one executor

    private JavaRDD<Integer> slowerOnOne(JavaRDD<Integer> records, long microsEach, int factor) {
        int times = planted ? factor : 1;
        return records.map(record -> {
            work(microsEach * (onExecutor("1") ? times : 1));
            return record;
        });
    }

    void slowExecutorOneWave() {
        warmExecutors();
        slowerOnOne(shuffled(numbers(8000, 8), 8), 1500, 4).count();
    }

    void slowExecutorManyWaves() {
        warmExecutors();
        slowerOnOne(shuffled(slowerOnOne(numbers(8000, 32), 2000, 5), 32), 2000, 5).count();
    }

    // Causes that only the nodes or the stacks show

    void computeEvenly() {
        numbers(8, 8).foreach(part -> JvmJobs.mix(500_000_000));
    }

    void matchLines() {
        boolean slowly = planted;
        numbers(8, 8).foreach(part -> JvmJobs.countErrors(60_000, slowly));
    }

    void shareClient() {
        boolean shared = planted;
        numbers(8, 8).foreach(part -> JvmJobs.callService(30, shared));
    }

    // Healthy jobs, which the what-if reruns use too

    /** Tasks of uneven length, as real ones are: up to a third above or below the mean. */
    private static JavaRDD<Integer> uneven(JavaRDD<Integer> records, long meanMillis) {
        return records.mapPartitions((Iterator<Integer> each) -> {
            double share = new Random(TaskContext.getPartitionId() * 7919L + meanMillis).nextInt(1000) / 1500.0;
            Thread.sleep((long) (meanMillis * slowdown * (2 / 3.0 + share)));
            return each;
        });
    }

    void pipeline() {
        uneven(shuffled(uneven(shuffled(uneven(numbers(4800, 48), 200), 32), 250), 32), 150).count();
    }

    void adaptiveJoin() {
        Dataset<Row> left = rows(32_000, 32).select(expr("work(id, 300) as key"));
        Dataset<Row> right = rows(16_000, 16).select(expr("work(id, 250) * 2 as key"));
        drain(left.join(right, "key").repartition(32).select(expr("work(key, 400)")));
    }

    /** Adaptive execution cuts this shuffle into as many tasks as there are slots. */
    void coalescedShuffle() {
        spark.conf().set("spark.sql.shuffle.partitions", 64);
        spark.conf().set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "4k");
        Dataset<Row> keys = rows(32_000, 16).select(expr("work(id, 200) as key"));
        drain(keys.repartition(col("key")).select(expr("work(key, 600)")));
    }

    void concurrentJobs() {
        List<CompletableFuture<Void>> threads = new ArrayList<>();
        for (int tasks : new int[] {4, 8, 12}) {
            Runnable jobs = () -> {
                uneven(shuffled(uneven(numbers(1200, tasks), 300), tasks), 250).count();
                uneven(numbers(1200, tasks), 200).count();
            };
            threads.add(CompletableFuture.runAsync(jobs, job -> new Thread(job).start()));
        }
        threads.forEach(CompletableFuture::join);
    }

    void iterate() {
        JavaRDD<Integer> points = costing(numbers(8000, 16), 500).cache();
        for (int round = 0; round < 6; round++)
            costing(points, 400).reduce(Integer::sum);
    }

    /** One long task beside a longer, even job: fixing its skew would save nothing. */
    void skewOffThePath() {
        boolean hot = planted;
        Runnable side = () -> costing(numbers(3000, 2).mapToPair(n -> new Tuple2<>(hot && n % 10 < 9 ? 0 : n, n))
            .partitionBy(new HashPartitioner(6)).values(), 900).count();
        CompletableFuture<Void> thread = CompletableFuture.runAsync(side);
        costing(numbers(7000, 7), 5000).count();
        thread.join();
    }

    /** For what-if: a long task and the driver's time do not shrink with more cores. */
    void serialParts() throws InterruptedException {
        uneven(numbers(2400, 24), 300).count();
        Thread.sleep(1500);
        numbers(20, 20).foreach(part -> work(part == 5 ? 2_000_000 : 250_000));
    }
}
