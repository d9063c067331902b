import java.util.concurrent.ForkJoinWorkerThread;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;

/** Replaces the usual ThreadNumber. A virtual thread has the number of the one that carries it. */
final class ThreadNumber
{
    private static final JavaLangAccess THREADS = SharedSecrets.getJavaLangAccess();

    static int get()
    {
        Thread carrier = THREADS.currentCarrierThread();
        return carrier instanceof ForkJoinWorkerThread worker ? worker.getPoolIndex() + 1 : 0;
    }
}
