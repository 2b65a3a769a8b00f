import java.util.ArrayList;
import java.util.List;

/** The job that `make demo` records. It compiles a regular expression anew for every line. */
public class Invoices {
    static String read(int number) {
        return "invoice " + number + "; customer c" + number % 977 + "; total " + number % 1000 + ".50";
    }

    static String[] parse(String line) {
        return line.replaceAll("[a-z]+ ", "").split("\\s*;\\s*");
    }

    static void addUp(long seconds) {
        long end = System.nanoTime() + seconds * 1_000_000_000L;
        double total = 0;
        int count = 0;
        while (System.nanoTime() < end) {
            total += Double.parseDouble(parse(read(count++))[2]);
        }
        System.out.printf("%,d invoices come to %,.2f%n", count, total);
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> workers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            workers.add(new Thread(() -> addUp(Long.parseLong(arguments[0])), "worker-" + i));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) {
            worker.join();
        }
    }
}
