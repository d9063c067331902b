import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** CompletableFuture, on a ForkJoinPool as by default. */
final class CompletablePeer implements Peer
{
    private final Executor pool;

    CompletablePeer(Options options)
    {
        pool = ForkJoinPeer.create(options);
    }

    @Override public Future<Long> submit(long value)
    {
        return CompletableFuture.supplyAsync(() -> Tally.answer(value), pool);
    }

    @Override public long chain(int stages)
    {
        CompletableFuture<Long> first = new CompletableFuture<>();
        CompletableFuture<Long> last = first;
        for (int i = 0; i < stages; i++)
            last = last.thenApply(value -> value + 1);
        first.complete(0L);
        return last.join();
    }
}
