import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** As native/jobs.c: each job does one batch, checks it, and returns its cost. */
final class Jobs
{
    private static final int FIB_MARK = 16;
    private static final long[] QUEENS_SOLUTIONS = {1,  1,   0,   0,    2,     10,    4,     40,
                                                    92, 352, 724, 2680, 14200, 73712, 365596};
    private static final long MILLI_NS = 1_000_000;

    private final Peer peer;
    private final Options options;
    private final ExecutorService producers;

    Jobs(Peer peer, Options options)
    {
        this.peer = peer;
        this.options = options;
        producers = Executors.newFixedThreadPool(options.producers());
    }

    double run(int size) throws Exception
    {
        switch (options.job()) {
        case "fire":
            return fire(size);
        case "roundtrip":
            return roundtrip(size);
        case "latency":
            return latency(size);
        case "fanout":
            return fanout(size);
        case "chain":
            return chain(size);
        case "fib":
            return fib(size);
        case "queens":
            return queens(size);
        case "tree":
            return tree(size);
        case "sort":
            return sort(size);
        default:
            throw new IllegalArgumentException("unknown job " + options.job());
        }
    }

    private static double nsEach(long start, long count)
    {
        return (double)(System.nanoTime() - start) / count;
    }

    private void checkBatch(long size)
    {
        Tally.check(size, size * (size - 1) / 2, options.workers());
    }

    private Void produce(int first, int end)
    {
        Tally.forbid();
        for (int i = first; i < end; i++)
            peer.fire(i);
        return null;
    }

    private double fire(int size) throws Exception
    {
        int count = options.producers();
        List<Callable<Void>> shares = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            int first = (int)(size * i / count);
            int end = (int)(size * (i + 1) / count);
            shares.add(() -> produce(first, end));
        }
        long start = System.nanoTime();
        if (count == 1)
            produce(0, size);
        else
            for (Future<Void> share : producers.invokeAll(shares))
                share.get();
        Tally.await(size);
        double cost = nsEach(start, size);
        checkBatch(size);
        return cost;
    }

    private double roundtrip(int size) throws Exception
    {
        long start = System.nanoTime();
        for (int i = 0; i < size; i++)
            Tally.expect("an answer", peer.submit(i).get(), 2L * i + 1);
        double cost = nsEach(start, size);
        checkBatch(size);
        return cost;
    }

    private double latency(int size) throws Exception
    {
        long[] times = new long[size];
        for (int i = 0; i < size; i++) {
            long start = System.nanoTime();
            Tally.expect("an answer", peer.submit(i).get(), 2L * i + 1);
            times[i] = System.nanoTime() - start;
        }
        checkBatch(size);
        Arrays.sort(times);
        return times[size * 99 / 100];
    }

    private double fanout(int size) throws Exception
    {
        List<Future<Long>> futures = new ArrayList<>(size);
        long start = System.nanoTime();
        for (int i = 0; i < size; i++)
            futures.add(peer.submit(i));
        long sum = 0;
        for (Future<Long> future : futures)
            sum += future.get();
        double cost = nsEach(start, size);
        Tally.expect("the sum of the answers", sum, (long)size * size);
        checkBatch(size);
        return cost;
    }

    private double chain(int size)
    {
        long start = System.nanoTime();
        long result = peer.chain(size);
        double cost = nsEach(start, size);
        Tally.expect("the chain's result", result, size);
        return cost;
    }

    static void fibMark(int n)
    {
        if (n == FIB_MARK)
            Tally.add(1);
    }

    private static long fibonacci(int n)
    {
        return Math.round(Math.pow((1 + Math.sqrt(5)) / 2, n) / Math.sqrt(5));
    }

    private double fib(int n)
    {
        long forks = fibonacci(n + 1) - 1;
        long start = System.nanoTime();
        long result = peer.run(new ForkedJobs.Fib(n));
        double cost = nsEach(start, forks);
        Tally.expect("fib's result", result, fibonacci(n));
        long marks = fibonacci(n - FIB_MARK + 1);
        Tally.check(marks, marks, options.workers());
        return cost;
    }

    private double timed(ForkedJobs.Job job, long expected)
    {
        long start = System.nanoTime();
        long result = peer.run(job);
        double cost = nsEach(start, MILLI_NS);
        Tally.expect("the job's result", result, expected);
        return cost;
    }

    private double queens(int size)
    {
        return timed(new ForkedJobs.Queens(0, size, 0, 0, size), QUEENS_SOLUTIONS[size]);
    }

    private double tree(int children)
    {
        return timed(new ForkedJobs.Tree(0, 0, children), Forks.treePlainly(0, children));
    }

    private double sort(int size)
    {
        int[] numbers = new int[size];
        Arrays.setAll(numbers, i -> (int)(Forks.scramble(i) >>> 33));
        long sum = Arrays.stream(numbers).asLongStream().sum();
        double cost = timed(new ForkedJobs.Sort(numbers, new int[size], 0, size), 0);
        for (int i = 1; i < size; i++)
            if (numbers[i - 1] > numbers[i])
                throw new IllegalStateException("number " + i + " is out of order");
        Tally.expect("the numbers' sum", Arrays.stream(numbers).asLongStream().sum(), sum);
        return cost;
    }
}
