#include "record/trace.h"

#include "os/clock.h"
#include "os/machine.h"
#include "os/native.h"
#include "os/table.h"
#include "os/uncancellable.h"

#include <asyncgen/base.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct trace_thread {
    int id;
    char name[80];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static struct trace {
    char given[PATH_MAX], path[2 * PATH_MAX]; /* the second is absolute; "" when not tracing */
    struct array calls, threads;
    size_t limit;
    uint64_t dropped;
    int64_t began;
    int process;
    bool unwritten;
} trace;
static _Atomic unsigned edition; /* of the list of threads */

bool async__trace_begin(const char *path, size_t limit)
{
    pthread_mutex_lock(&lock);
    if (!path || strcmp(path, trace.given) != 0) {
        free(trace.calls.items);
        free(trace.threads.items);
        memset(&trace, 0, sizeof trace);
        atomic_fetch_add(&edition, 1);
    }
    if (path && !trace.path[0]) {
        /* The program may change folder before the file is written. */
        char folder[PATH_MAX - 1];
        bool relative = path[0] != '/' && getcwd(folder, sizeof folder);
        (void)snprintf(trace.given, sizeof trace.given, "%s", path);
        (void)snprintf(trace.path, sizeof trace.path, "%s%s%s", relative ? folder : "",
                       relative ? "/" : "", path);
        trace.began = clock_now();
        trace.process = (int)getpid();
        trace.unwritten = true;
    }
    trace.limit = limit;
    pthread_mutex_unlock(&lock);
    return path != NULL;
}

int async__trace_thread(const char *(*name)(void))
{
    static THREAD_LOCAL unsigned known_in;
    static THREAD_LOCAL int id;
    if (known_in == atomic_load(&edition))
        return id;
    struct trace_thread self = {.id = async__thread_id()};
    (void)snprintf(self.name, sizeof self.name, "%s", name());
    pthread_mutex_lock(&lock);
    struct trace_thread *thread = trace.threads.count < 2 * trace.limit
                                      ? async__array_add(&trace.threads, sizeof self)
                                      : NULL;
    if (thread)
        *thread = self;
    known_in = atomic_load(&edition);
    pthread_mutex_unlock(&lock);
    id = self.id;
    return id;
}

void async__trace_add(const struct trace_call *call)
{
    pthread_mutex_lock(&lock);
    struct trace_call *kept =
        trace.calls.count < trace.limit ? async__array_add(&trace.calls, sizeof *call) : NULL;
    if (kept)
        *kept = *call;
    else
        trace.dropped++;
    trace.unwritten = true;
    pthread_mutex_unlock(&lock);
}

/* The length of the well-formed UTF-8 character that starts with a byte above ASCII, or 0. */
static size_t character_length(const unsigned char *text)
{
    size_t length = text[0] < 0xC2 || text[0] > 0xF4 ? 0
                    : text[0] < 0xE0                 ? 2
                    : text[0] < 0xF0                 ? 3
                                                     : 4;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    bool out_of_range = (text[0] == 0xE0 && text[1] < 0xA0) ||
                        (text[0] == 0xED && text[1] > 0x9F) ||
                        (text[0] == 0xF0 && text[1] < 0x90) || (text[0] == 0xF4 && text[1] > 0x8F);
    return out_of_range ? 0 : length;
}

static void write_text(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length =
            *at >= 0x80 ? character_length(at) : *at >= ' ' && *at != '"' && *at != '\\';
        if (length)
            (void)fwrite(at, 1, length, out);
        else
            (void)fprintf(out, "\\u%04x", *at);
        at += length ? length : 1;
    }
}

/* In microseconds. Not with %f, which follows the locale. */
static void write_time(FILE *out, const char *key, int64_t time)
{
    time = time > 0 ? time : 0;
    (void)fprintf(out, ",\"%s\":%" PRId64 ".%03" PRId64, key, time / MICROSECOND,
                  time % MICROSECOND);
}

static void open_event(FILE *out, const char *phase, const char *category, const char *prefix,
                       const char *name, int thread, int64_t time)
{
    (void)fprintf(out, ",\n{\"ph\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,\"name\":\"%s",
                  phase, category, trace.process, thread, prefix);
    write_text(out, name);
    (void)fputc('"', out);
    write_time(out, "ts", time - trace.began);
}

/* An arrow joins two slices, so the submitter gets a sliver for it to start from. */
static void write_call(FILE *out, const struct trace_call *call, size_t number)
{
    open_event(out, "X", "submit", "submit ", call->function, call->submitter, call->submitted);
    (void)fputs(",\"dur\":0.001}", out);
    open_event(out, "s", "flow", "", call->function, call->submitter, call->submitted);
    (void)fprintf(out, ",\"id\":%zu}", number);
    open_event(out, "X", "call", "", call->function, call->thread, call->start);
    write_time(out, "dur", call->end - call->start);
    (void)fprintf(out, ",\"args\":{\"error\":%d", call->code);
    if (call->attempt)
        (void)fprintf(out, ",\"attempt\":%u", call->attempt);
    if (call->origin) {
        (void)fputs(",\"origin\":\"", out);
        async__origin_write_with(call->origin, 0, out, write_text);
        (void)fputc('"', out);
    }
    (void)fputs(call->was_held ? ",\"held\":true}}" : "}}", out);
    open_event(out, "f", "flow", "", call->function, call->thread, call->start);
    (void)fprintf(out, ",\"id\":%zu,\"bp\":\"e\"}", number);
}

static void write_events(FILE *out)
{
    (void)fprintf(out,
                  "{\"otherData\":{\"dropped\":%" PRIu64 "},\"traceEvents\":[\n"
                  "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"",
                  trace.dropped, trace.process);
    write_text(out, async__program_name());
    (void)fputs("\"}}", out);
    for (size_t i = 0; i < trace.threads.count; i++) {
        const struct trace_thread *thread = (struct trace_thread *)trace.threads.items + i;
        open_event(out, "M", "thread", "", "thread_name", thread->id, trace.began);
        (void)fputs(",\"args\":{\"name\":\"", out);
        write_text(out, thread->name);
        (void)fputs("\"}}", out);
    }
    for (size_t i = 0; i < trace.calls.count; i++)
        write_call(out, (struct trace_call *)trace.calls.items + i, i + 1);
    (void)fputs("\n]}\n", out);
}

/* Returns 0 or an errno value. */
static int write_file(void)
{
    char draft[sizeof trace.path + 32];
    struct stat existing;
    /* A device, a pipe or a link must not be replaced by a file. */
    bool in_place = lstat(trace.path, &existing) == 0 && !S_ISREG(existing.st_mode);
    (void)snprintf(draft, sizeof draft, "%s.%d.tmp", trace.path, trace.process);
    FILE *out = in_place ? fopen(trace.path, "we") : fopen(draft, "wxe");
    if (!out)
        return errno;
    write_events(out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed && (in_place || rename(draft, trace.path) == 0))
        return 0;
    int error = errno ? errno : EIO;
    if (!in_place)
        unlink(draft);
    return error;
}

void async__trace_write(void)
{
    UNCANCELLABLE;
    pthread_mutex_lock(&lock);
    if (trace.path[0] && trace.unwritten) {
        int error = write_file();
        if (error)
            (void)fprintf(stderr, "asyncgen: cannot write the trace %s: %s\n", trace.path,
                          async_strerror(error));
        else if (trace.dropped)
            (void)fprintf(stderr,
                          "asyncgen: the trace %s dropped %" PRIu64
                          " calls; ASYNC_TRACE_LIMIT is %zu\n",
                          trace.path, trace.dropped, trace.limit);
        trace.unwritten = false;
    }
    pthread_mutex_unlock(&lock);
}

void async__trace_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(&trace, 0, sizeof trace);
}
