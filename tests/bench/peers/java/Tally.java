import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** As native/tally.c.  */
final class Tally
{
    private static final int MAX_THREADS = 128;
    private static final int STRIDE = 16;
    private static final int CALLS = 0;
    private static final int SUM = 1;
    private static final int FORBIDDEN = 2;
    private static final long POLL_NS = 20_000;
    private static final long[] RECORDS = new long[MAX_THREADS * STRIDE];
    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

    private static int own()
    {
        return ThreadNumber.get() * STRIDE;
    }

    static void add(long value)
    {
        int at = own();
        RECORDS[at + SUM] += value;
        WORD.setRelease(RECORDS, at + CALLS, RECORDS[at + CALLS] + 1);
    }

    static long answer(long value)
    {
        add(value);
        return 2 * value + 1;
    }

    static void forbid()
    {
        RECORDS[own() + FORBIDDEN] = 1;
    }

    private static long callsSoFar()
    {
        long calls = 0;
        for (int at = 0; at < RECORDS.length; at += STRIDE)
            calls += (long)WORD.getAcquire(RECORDS, at + CALLS);
        return calls;
    }

    static void await(long calls)
    {
        while (callsSoFar() < calls)
            LockSupport.parkNanos(POLL_NS);
    }

    static void check(long calls, long sum, int mostThreads)
    {
        expect("the number of bodies run", callsSoFar(), calls);
        int threads = 0;
        long found = 0;
        for (int at = 0; at < RECORDS.length; at += STRIDE) {
            if (RECORDS[at + CALLS] == 0)
                continue;
            if (RECORDS[at + FORBIDDEN] != 0)
                throw new IllegalStateException("a body ran on its caller");
            threads++;
            found += RECORDS[at + SUM];
            RECORDS[at + SUM] = RECORDS[at + CALLS] = 0;
        }
        expect("the sum of the bodies' arguments", found, sum);
        if (threads > mostThreads)
            throw new IllegalStateException("bodies ran on " + threads + " threads");
    }

    static void expect(String what, long found, long wanted)
    {
        if (found != wanted)
            throw new IllegalStateException(what + " is " + found + ", not " + wanted);
    }
}
