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

    @Override public long run(ForkedJobs.Job job)
    {
        pool.submit(job);
        return job.joined();
    }
}
