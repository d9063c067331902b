import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.TimeUnit;

/** ForkJoinPool, given its own kind of task so that it need not wrap one. */
@SuppressWarnings("serial") final class ForkJoinPeer implements Peer
{
    private final ForkJoinPool pool;

    ForkJoinPeer(Options options)
    {
        pool = create(options);
    }

    /** A pool that adds no threads to stand in for joiners. */
    static ForkJoinPool create(Options options)
    {
        int workers = options.workers();
        return new ForkJoinPool(workers, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null,
                                false, workers, workers, 1, full -> true, 1, TimeUnit.HOURS);
    }

    @Override public void fire(long value)
    {
        pool.execute(new RecursiveAction() {
            @Override protected void compute()
            {
                Tally.add(value);
            }
        });
    }

    @Override public Future<Long> submit(long value)
    {
        return pool.submit(new RecursiveTask<Long>() {
            @Override protected Long compute()
            {
                return Tally.answer(value);
            }
        });
    }

    /** One object a fork, and no boxed result. */
    private static final class Fib extends RecursiveAction
    {
        private long value;

        Fib(int n)
        {
            value = n;
        }

        @Override protected void compute()
        {
            value = of((int)value);
        }

        static long of(int n)
        {
            if (n < 2)
                return n;
            Jobs.fibMark(n);
            Fib left = new Fib(n - 1);
            left.fork();
            long right = of(n - 2);
            if (left.tryUnfork())
                return of(n - 1) + right;
            left.join();
            return left.value + right;
        }
    }

    @Override public long fib(int n)
    {
        Fib root = new Fib(n);
        pool.submit(root).join();
        return root.value;
    }
}
