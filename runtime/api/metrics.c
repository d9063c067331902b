/* async_write_metrics: every executor's statistics and timings, as Prometheus text. */
#include "api/lifecycle.h"
#include "api/registry.h"
#include "api/store_metrics.h"
#include "os/table.h"
#include "os/uncancellable.h"
#include "record/stream.h"

#include <inttypes.h>
#include <stdlib.h>

enum measure {
    THREADS,
    CORE_THREADS,
    MAX_THREADS,
    ACTIVE,
    QUEUED,
    REMAINING,
    QUEUED_BYTES,
    DELAYED,
    COMPLETED,
    FAILED,
    REJECTED,
    CANCELLED,
    STEALS,
    HELD_BACK,
    RETRIES,
    TIMEOUTS,
    MEASURES
};

/* Micrometer's names, where it has one. */
static const struct metric {
    const char *name, *type, *help;
} metrics[MEASURES] = {
    [THREADS] = {"executor_pool_size_threads", "gauge", "Threads in the pool."},
    [CORE_THREADS] = {"executor_pool_core_threads", "gauge", "The core-pool-size setting."},
    [MAX_THREADS] = {"executor_pool_max_threads", "gauge", "The max-pool-size setting."},
    [ACTIVE] = {"executor_active_threads", "gauge", "Threads that are running a call."},
    [QUEUED] = {"executor_queued_tasks", "gauge", "Calls waiting in the queue."},
    [REMAINING] = {"executor_queue_remaining_tasks", "gauge",
                   "Calls that the queue still has room for."},
    [QUEUED_BYTES] = {"executor_queued_bytes", "gauge",
                      "Memory that queued and delayed calls take."},
    [DELAYED] = {"executor_delayed_tasks", "gauge",
                 "Delayed and repeated calls that are not yet due."},
    [COMPLETED] = {"executor_completed_tasks_total", "counter",
                   "Bodies that returned without failing."},
    [FAILED] = {"executor_failed_tasks_total", "counter", "Bodies that failed."},
    [REJECTED] = {"executor_rejected_tasks_total", "counter", "Calls refused or discarded."},
    [CANCELLED] = {"executor_cancelled_tasks_total", "counter",
                   "Calls cancelled before they started."},
    [STEALS] = {"executor_steals_tasks_total", "counter", "Calls that a worker took from another."},
    [HELD_BACK] = {"executor_held_tasks", "gauge",
                   "Queued calls that wait for a key, a limit or a retry."},
    [RETRIES] = {"executor_retries_total", "counter",
                 "Failed attempts after which the call was to run again."},
    [TIMEOUTS] = {"executor_timeouts_total", "counter",
                  "Attempts that ran past their function's timeout."}};

#define INFINITE UINT64_MAX

struct sample {
    char name[ASYNC_MAX_NAME + 1];
    uint64_t values[MEASURES];
};

static void take_sample(async_executor *executor, struct sample *sample)
{
    struct async_stats stats = async_executor_stats(executor);
    struct async_config config = async_executor_config(executor);
    uint64_t remaining =
        config.queue_capacity > stats.queued ? config.queue_capacity - stats.queued : 0;
    *sample = (struct sample){
        .values = {[THREADS] = stats.threads,
                   [CORE_THREADS] = config.core_pool_size,
                   [MAX_THREADS] = config.max_pool_size,
                   [ACTIVE] = stats.active,
                   [QUEUED] = stats.queued,
                   [REMAINING] = config.queue_capacity == ASYNC_UNBOUNDED ? INFINITE : remaining,
                   [QUEUED_BYTES] = stats.queued_bytes,
                   [DELAYED] = stats.delayed,
                   [COMPLETED] = stats.completed,
                   [FAILED] = stats.failed,
                   [REJECTED] = stats.rejected,
                   [CANCELLED] = stats.cancelled,
                   [STEALS] = stats.steals,
                   [HELD_BACK] = stats.held,
                   [RETRIES] = stats.retries,
                   [TIMEOUTS] = stats.timeouts}};
    memcpy(sample->name, executor->name, sizeof sample->name);
}

static void write_heading(FILE *out, const struct metric *metric)
{
    (void)fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                  metric->type);
}

/*
 * Labels need no escaping: the settings allow no quote, backslash or newline in a name, nor does C.
 */
static void write_samples(FILE *out, const struct sample *samples, size_t count)
{
    for (size_t measure = 0; measure < MEASURES; measure++) {
        write_heading(out, &metrics[measure]);
        for (size_t i = 0; i < count; i++) {
            (void)fprintf(out, "%s{name=\"%s\"} ", metrics[measure].name, samples[i].name);
            if (samples[i].values[measure] == INFINITE)
                (void)fputs("+Inf\n", out);
            else
                (void)fprintf(out, "%" PRIu64 "\n", samples[i].values[measure]);
        }
    }
}

/* Not with %f, which follows the locale. */
static void write_seconds(FILE *out, const char *name, const char *suffix,
                          const struct async_timing *timing, const char *more_labels,
                          async_duration time)
{
    (void)fprintf(out, "%s%s{name=\"%s\",function=\"%s\"%s} %" PRId64 ".%09" PRId64 "\n", name,
                  suffix, timing->executor, timing->function, more_labels, time.ns / SECOND,
                  time.ns % SECOND);
}

static void write_summaries(FILE *out, const struct async_timing *timings, size_t count, bool waits)
{
    static const struct metric run = {"executor_seconds", "summary", "How long bodies ran."},
                               wait = {"executor_idle_seconds", "summary",
                                       "How long calls waited in the queue."};
    const struct metric *metric = waits ? &wait : &run;
    if (count)
        write_heading(out, metric);
    for (const struct async_timing *timing = timings; timing < timings + count; timing++) {
        const struct async_percentiles *times = waits ? &timing->queue_wait : &timing->run_time;
        write_seconds(out, metric->name, "", timing, ",quantile=\"0.5\"", times->p50);
        write_seconds(out, metric->name, "", timing, ",quantile=\"0.9\"", times->p90);
        write_seconds(out, metric->name, "", timing, ",quantile=\"0.99\"", times->p99);
        write_seconds(out, metric->name, "", timing, ",quantile=\"1\"", times->max);
        write_seconds(out, metric->name, "_sum", timing, "", times->total);
        (void)fprintf(out, "%s_count{name=\"%s\",function=\"%s\"} %" PRIu64 "\n", metric->name,
                      timing->executor, timing->function, timing->calls);
    }
}

static void write_maxima(FILE *out, const struct async_timing *timings, size_t count, bool waits)
{
    static const struct metric run = {"executor_seconds_max", "gauge",
                                      "The longest that a body has lately run."},
                               wait = {"executor_idle_seconds_max", "gauge",
                                       "The longest that a call has lately waited in the queue."};
    const struct metric *metric = waits ? &wait : &run;
    if (count)
        write_heading(out, metric);
    for (const struct async_timing *timing = timings; timing < timings + count; timing++)
        write_seconds(out, metric->name, "", timing, "",
                      (waits ? &timing->queue_wait : &timing->run_time)->recent_max);
}

int async_write_metrics(FILE *out)
{
    UNCANCELLABLE;
    int code = async__start();
    struct array samples = {0};
    FOR_EACH_EXECUTOR (executor, false) {
        struct sample *sample = async__array_add(&samples, sizeof *sample);
        if (sample)
            take_sample(executor, sample);
        else
            code = ASYNC_ENOMEM;
    }
    size_t timed = async_timings(NULL, 0);
    struct async_timing *timings = calloc(timed + 1, sizeof *timings);
    if (!timings)
        code = ASYNC_ENOMEM;
    if (!code) {
        async_timings(timings, timed);
        write_samples(out, samples.items, samples.count);
        code = async__write_store_metrics(out);
        write_summaries(out, timings, timed, false);
        write_maxima(out, timings, timed, false);
        write_summaries(out, timings, timed, true);
        write_maxima(out, timings, timed, true);
        code = code ? code : flush_stream(out);
    }
    free(timings);
    free(samples.items);
    return code;
}
