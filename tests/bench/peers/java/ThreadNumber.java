/** A small number for each platform thread. Its id is cheaper to read than a ThreadLocal. */
final class ThreadNumber
{
    static int get()
    {
        return (int)Thread.currentThread().getId();
    }
}
