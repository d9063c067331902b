/* Clocks, and plumbing that ends the program when it fails. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
void expect(const char *what, long found, long wanted);
/* Zeroed; the caller frees it. */
void *allocate(long count, size_t size);
long parse_count(const char *name, const char *text);
pthread_t start_thread(void *(*run)(void *), void *context);
/* The number in a column, counted from 0, of a file's first line. */
long read_column(const char *path, int column);
/* Bytes since the first call, so that memory kept from one batch counts against the next. */
long resident_growth(void);
int usable_cpus(void);
/* Sets an environment variable. */
void set_number(const char *variable, long value);

int64_t wall_ns(void);
int64_t process_cpu_ns(void);
int64_t thread_cpu_ns(void);
void sleep_ns(int64_t duration);
/* Nanoseconds of wall time since `start`, for each of `count` units. */
double ns_each(int64_t start, long count);

/* The mixing step of SplitMix64: each value gives one that looks random. */
static inline uint64_t scramble(uint64_t value)
{
    value += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

/* For qsort. */
int compare_doubles(const void *left, const void *right);

#endif
