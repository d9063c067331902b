import java.util.HashMap;
import java.util.Map;

/** The command line, as struct options in native/peer.h describes it. */
record Options(String peer, String job, String variant, String payload, int size, int workers,
               int producers, int capacity, int millis)
{
    static Options parse(String[] arguments)
    {
        Map<String, String> given = new HashMap<>();
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            given.put(parts[0], parts[1]);
        }
        return new Options(given.get("peer"), given.get("job"), given.get("variant"),
                           given.getOrDefault("payload", "word"),
                           Integer.parseInt(given.get("size")),
                           Integer.parseInt(given.getOrDefault("workers", "1")),
                           Integer.parseInt(given.getOrDefault("producers", "1")),
                           Integer.parseInt(given.getOrDefault("capacity", "0")),
                           Integer.parseInt(given.getOrDefault("millis", "0")));
    }
}
