#include "system.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND_NS = 1000000000
};

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    /* exit would wait for a pool that may be the trouble. */
    _Exit(EXIT_FAILURE);
}

void expect(const char *what, long found, long wanted)
{
    if (found != wanted)
        die("%s is %ld, not %ld", what, found, wanted);
}

void *allocate(long count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        die("out of memory");
    return memory;
}

long parse_count(const char *name, const char *text)
{
    char *end;
    errno = 0;
    long count = strtol(text, &end, 10);
    if (errno || end == text || *end || count < 0)
        die("%s needs a whole number, not '%s'", name, text);
    return count;
}

pthread_t start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, context);
    if (error)
        die("cannot start a thread: %s", strerror(error));
    return thread;
}

long read_column(const char *path, int column)
{
    char line[256];
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file))
        die("cannot read %s", path);
    fclose(file);
    const char *at = line;
    for (int i = 0; i < column; i++) {
        at += strcspn(at, " ");
        at += strspn(at, " ");
    }
    return strtol(at, NULL, 10);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

int64_t wall_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t process_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t thread_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sleep_ns(int64_t duration)
{
    struct timespec span = {duration / SECOND_NS, duration % SECOND_NS};
    nanosleep(&span, NULL);
}

double ns_each(int64_t start, long count)
{
    return (double)(wall_ns() - start) / (double)count;
}

int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static long resident_bytes(void)
{
    return read_column("/proc/self/statm", 1) * sysconf(_SC_PAGESIZE);
}

long resident_growth(void)
{
    static long baseline;
    if (!baseline)
        baseline = resident_bytes();
    return resident_bytes() - baseline;
}

int usable_cpus(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        die("cannot count the CPUs: %s", strerror(errno));
    return CPU_COUNT(&cpus);
}

void set_number(const char *variable, long value)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", value);
    setenv(variable, text, 1);
}
