import java.util.concurrent.Future;

/** What a JVM contender gives the jobs. Each has a constructor that takes the Options. */
interface Peer
{
    /** Has a worker call Tally.add(value). Does not wait. */
    default void fire(long value)
    {
        throw new UnsupportedOperationException();
    }

    /** Has a worker call Tally.answer(value). */
    Future<Long> submit(long value);

    /** Attaches inline stages that each add one to a pending zero, then settles it. */
    default long chain(int stages)
    {
        throw new UnsupportedOperationException();
    }

    /** Runs a fork-join job on the workers, and returns its result. */
    default long run(ForkedJobs.Job job)
    {
        throw new UnsupportedOperationException();
    }
}
