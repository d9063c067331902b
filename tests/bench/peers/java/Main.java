/** A JVM contender: warms up, then prints one sample for each line of the standard input. */
final class Main
{
    /** The warm-up lasts this many samples' time, in batches small enough to be called often. */
    private static final int WARM_UP_SAMPLES = 8;
    private static final int WARM_UP_SIZE = 10_000;

    private static double sample(Jobs jobs, int size, long millis) throws Exception
    {
        long end = System.nanoTime() + millis * 1_000_000;
        double total = 0;
        int batches = 0;
        do {
            total += jobs.run(size);
            batches++;
        } while (System.nanoTime() < end);
        return total / batches;
    }

    public static void main(String[] arguments) throws Exception
    {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Options options = Options.parse(arguments);
        Tally.forbid();
        Object peer = Class.forName(options.peer())
                          .getDeclaredConstructor(Options.class)
                          .newInstance(options);
        Jobs jobs = new Jobs((Peer)peer, options);

        sample(jobs, Math.min(options.size(), WARM_UP_SIZE), WARM_UP_SAMPLES * options.millis());
        sample(jobs, options.size(), options.millis());
        System.out.println("ready");
        while (System.in.read() == '\n')
            System.out.println(sample(jobs, options.size(), options.millis()));
        System.exit(0);
    }
}
