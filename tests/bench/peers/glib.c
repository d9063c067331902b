/* GLib's GThreadPool, with threads of its own. A call is a pointer, so it allocates no argument. */
#include "../native/sweep.h"

#include <glib.h>
#include <string.h>

static GThreadPool *pool;
static GAsyncQueue *answers;

/* GLib's queues refuse NULL, so a value travels as one more than itself. */
static gpointer pack(long value)
{
    return GSIZE_TO_POINTER((gsize)value + 1); /* NOLINT(performance-no-int-to-ptr) */
}

static long unpack(gpointer packed)
{
    return (long)GPOINTER_TO_SIZE(packed) - 1;
}

static void note(gpointer packed, gpointer unused)
{
    (void)unused;
    tally(unpack(packed));
}

static void note_request(gpointer packed, gpointer unused)
{
    (void)unused;
    serve_request(unpack(packed));
}

static void reply(gpointer packed, gpointer unused)
{
    (void)unused;
    g_async_queue_push(answers, pack(answer(unpack(packed))));
}

static void start(const struct options *options)
{
    gboolean replies = strcmp(options->job, "roundtrip") == 0 ||
                       strcmp(options->job, "latency") == 0 || strcmp(options->job, "fanout") == 0;
    GFunc body = replies ? reply : strcmp(options->payload, "request") == 0 ? note_request : note;
    GError *error = NULL;
    answers = g_async_queue_new();
    pool = g_thread_pool_new(body, NULL, (gint)options->workers, TRUE, &error);
    if (error)
        die("%s", error->message);
}

static void fire(long first, long count)
{
    for (long i = first; i < first + count; i++)
        g_thread_pool_push(pool, pack(i), NULL);
}

static long roundtrip(long value)
{
    fire(value, 1);
    return unpack(g_async_queue_pop(answers));
}

static long fanout(long count)
{
    fire(0, count);
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += unpack(g_async_queue_pop(answers));
    return sum;
}

const struct peer peer = {.start = start, .fire = fire, .roundtrip = roundtrip, .fanout = fanout};
