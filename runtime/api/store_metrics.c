#include "api/store_metrics.h"

#include "api/registry.h"

#include <inttypes.h>

struct sample {
    const char *name; /* a durable executor is never freed */
    bool is_up;
    struct async_store_stats stats;
};

static void write_heading(FILE *out, const char *name, const char *help)
{
    (void)fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

static void write_depth(FILE *out, const char *name, const char *state, uint64_t calls)
{
    (void)fprintf(out, "executor_stored_tasks{name=\"%s\",state=\"%s\"} %" PRIu64 "\n", name, state,
                  calls);
}

static void write_samples(FILE *out, const struct sample *first, const struct sample *end)
{
    write_heading(out, "executor_store_up", "1 if the store could be read.");
    for (const struct sample *sample = first; sample < end; sample++)
        (void)fprintf(out, "executor_store_up{name=\"%s\"} %d\n", sample->name, sample->is_up);

    write_heading(out, "executor_stored_tasks", "Calls in the store, from every process.");
    for (const struct sample *sample = first; sample < end; sample++) {
        if (!sample->is_up)
            continue;
        write_depth(out, sample->name, "waiting", sample->stats.waiting);
        write_depth(out, sample->name, "delayed", sample->stats.delayed);
        write_depth(out, sample->name, "retrying", sample->stats.retrying);
        write_depth(out, sample->name, "running", sample->stats.running);
        write_depth(out, sample->name, "dead", sample->stats.dead);
    }

    write_heading(out, "executor_stored_oldest_seconds",
                  "The longest that a waiting call has been due.");
    for (const struct sample *sample = first; sample < end; sample++)
        if (sample->is_up)
            (void)fprintf(out,
                          "executor_stored_oldest_seconds{name=\"%s\"} %" PRId64 ".%03" PRId64 "\n",
                          sample->name, sample->stats.oldest.ns / SECOND,
                          sample->stats.oldest.ns % SECOND / MILLISECOND);
}

int async__write_store_metrics(FILE *out)
{
    struct array samples = {0};
    int code = 0;
    FOR_EACH_EXECUTOR (executor, false) {
        if (!executor_stores(executor))
            continue;
        struct sample *sample = async__array_add(&samples, sizeof *sample);
        if (sample) {
            sample->name = executor->name;
            sample->is_up = async_executor_store_stats(executor, &sample->stats) == 0;
        } else {
            code = ASYNC_ENOMEM;
        }
    }
    if (samples.count)
        write_samples(out, samples.items, (struct sample *)samples.items + samples.count);
    array_free(&samples);
    return code;
}
