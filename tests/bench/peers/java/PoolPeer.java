import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** ThreadPoolExecutor. The payloads are those of stubs/measured.h, copied from a reused buffer. */
final class PoolPeer implements Peer
{
    private static final int SLOW_ROUNDS = 128;
    private static final int TEXT_LENGTH = 40;
    private static final int BLOCK_WORDS = 512;

    private final ThreadPoolExecutor pool;
    private final LongFunction<Runnable> payload;
    private final byte[] letters = new byte[TEXT_LENGTH];
    private final long[] words = new long[BLOCK_WORDS];

    PoolPeer(Options options)
    {
        pool = create(options);
        payload = payload(options.payload());
        Arrays.fill(letters, (byte)'x');
    }

    /** Unless a capacity is given, the queue holds a whole batch and no producer ever waits. */
    static ThreadPoolExecutor create(Options options)
    {
        ThreadPoolExecutor pool =
            new ThreadPoolExecutor(options.workers(), options.workers(), 60, TimeUnit.SECONDS,
                                   queue(options), PoolPeer::waitForRoom);
        pool.prestartAllCoreThreads();
        return pool;
    }

    private static BlockingQueue<Runnable> queue(Options options)
    {
        int capacity = options.capacity() > 0 ? options.capacity() : options.size();
        switch (options.variant()) {
        case "array":
            return new ArrayBlockingQueue<>(capacity);
        case "linked":
            return new LinkedBlockingQueue<>(capacity);
        case "transfer":
            return new LinkedTransferQueue<>();
        default:
            throw new IllegalArgumentException("unknown variant " + options.variant());
        }
    }

    private static void waitForRoom(Runnable call, ThreadPoolExecutor pool)
    {
        try {
            pool.getQueue().put(call);
        } catch (InterruptedException interruption) {
            throw new RejectedExecutionException(interruption);
        }
    }

    private LongFunction<Runnable> payload(String name)
    {
        switch (name) {
        case "word":
            return value -> () -> Tally.add(value);
        case "slow":
            return value -> () -> noteSlowly(value);
        case "text":
            return this::withText;
        case "block":
            return this::withBlock;
        default:
            throw new IllegalArgumentException("unknown payload " + name);
        }
    }

    private static void noteSlowly(long value)
    {
        long state = value + 1;
        for (int i = 0; i < SLOW_ROUNDS; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        Tally.add(state != 0 ? value : -1);
    }

    private Runnable withText(long value)
    {
        letters[0] = (byte)(64 | value & 63);
        letters[1] = (byte)(64 | value >> 6 & 63);
        letters[TEXT_LENGTH - 2] = (byte)(64 | value >> 12 & 63);
        letters[TEXT_LENGTH - 1] = (byte)(64 | value >> 18 & 63);
        String text = new String(letters, StandardCharsets.ISO_8859_1);
        return () -> noteText(text);
    }

    private static void noteText(String text)
    {
        Tally.add(text.charAt(0) & 63 | (text.charAt(1) & 63) << 6 |
                  (text.charAt(TEXT_LENGTH - 2) & 63) << 12 |
                  (text.charAt(TEXT_LENGTH - 1) & 63) << 18);
    }

    private Runnable withBlock(long value)
    {
        words[0] = words[BLOCK_WORDS - 1] = value;
        long[] copy = words.clone();
        return () -> Tally.add((copy[0] + copy[BLOCK_WORDS - 1]) / 2);
    }

    @Override public void fire(long value)
    {
        pool.execute(payload.apply(value));
    }

    @Override public Future<Long> submit(long value)
    {
        return pool.submit(() -> Tally.answer(value));
    }
}
