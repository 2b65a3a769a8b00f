import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Stage 0 is hot in `alpha` and stage 1 in `beta`. It prints a property of its executors' JVM. */
public class Stages {
    static long alpha(long x) {
        for (int i = 0; i < 100_000; i++) { x ^= x << 13; x ^= x >>> 7; x ^= x << 17; }
        return x;
    }

    static long beta(long x) {
        for (int i = 0; i < 100_000; i++) { x ^= x << 11; x ^= x >>> 5; x ^= x << 19; }
        return x;
    }

    static String work(long x, boolean first) {
        for (int i = 0; i < 2500; i++) x = first ? alpha(x) : beta(x);
        return x == 0 ? "" : System.getProperty("own.option");
    }

    public static void main(String[] arguments) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("stages"))) {
            spark.parallelize(Arrays.asList(1L, 2L), 2).map(x -> work(x, true)).collect();
            System.out.println("own.option=" + spark.parallelize(Arrays.asList(1L, 2L), 2).map(x -> work(x, false)).collect());
        }
    }
}
