import java.util.stream.IntStream;

/** Plain Java programs with a hot method or a contended lock. Usage: JvmJobs hot|lock planted|fixed */
public final class JvmJobs {
    private static final Object CLIENT = new Object();
    private static volatile long sink;

    static void mix(long rounds) {
        long state = rounds;
        for (long i = 0; i < rounds; i++)
            state = state * 6364136223846793005L + (state >>> 29);
        sink = state;
    }

    static boolean isError(String line, boolean slowly) {
        return slowly ? line.matches(".*(ERROR|FATAL).*timeout.*") : line.contains("ERROR");
    }

    static void countErrors(int lines, boolean slowly) {
        for (int i = 0; i < lines; i++) {
            sink += isError("2024-03-01 12:00:00 INFO served request " + i + " from the cache of the edge node in good time", slowly) ? 1 : 0;
            mix(1000);
        }
    }

    static void callService(int calls, boolean shared) {
        Object client = shared ? CLIENT : new Object();
        for (int i = 0; i < calls; i++) {
            synchronized (client) {
                java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
            }
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        boolean planted = arguments[1].equals("planted");
        if (arguments[0].equals("hot")) {
            countErrors(600_000, planted);
            return;
        }
        Thread[] threads = IntStream.range(0, 4).mapToObj(i -> new Thread(() -> callService(50, planted))).toArray(Thread[]::new);
        for (Thread thread : threads)
            thread.start();
        for (Thread thread : threads)
            thread.join();
    }
}
