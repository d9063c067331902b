import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A virtual thread for each call. They are started directly, since an executor also lists them. */
final class VirtualPeer implements Peer
{
    VirtualPeer(Options options)
    {
        String workers = Integer.toString(options.workers());
        System.setProperty("jdk.virtualThreadScheduler.parallelism", workers);
        System.setProperty("jdk.virtualThreadScheduler.maxPoolSize", workers);
        System.setProperty("jdk.trackAllThreads", "false");
    }

    @Override public void fire(long value)
    {
        Thread.startVirtualThread(() -> Tally.add(value));
    }

    @Override public Future<Long> submit(long value)
    {
        FutureTask<Long> call = new FutureTask<>(() -> Tally.answer(value));
        Thread.startVirtualThread(call);
        return call;
    }
}
