/* Our side: generated stubs, called from another module as a program would. */
#include "measured.async.h"
#include "own_jobs.h"

#include <stdlib.h>
#include <string.h>

static void fire_words(long first, long count)
{
    for (long i = first; i < first + count; i++)
        note(i);
}

static void fire_slow(long first, long count)
{
    for (long i = first; i < first + count; i++)
        note_slowly(i);
}

static void fire_texts(long first, long count)
{
    char text[TEXT_LENGTH + 1] = "";
    memset(text, 'x', TEXT_LENGTH);
    for (long i = first; i < first + count; i++) {
        text[0] = (char)(64 | (i & 63));
        text[1] = (char)(64 | (i >> 6 & 63));
        text[TEXT_LENGTH - 2] = (char)(64 | (i >> 12 & 63));
        text[TEXT_LENGTH - 1] = (char)(64 | (i >> 18 & 63));
        note_text(text);
    }
}

static void fire_blocks(long first, long count)
{
    int64_t words[BLOCK_WORDS] = {0};
    for (long i = first; i < first + count; i++) {
        words[0] = words[BLOCK_WORDS - 1] = i;
        note_block(words);
    }
}

static void fire_requests(long first, long count)
{
    for (long i = first; i < first + count; i++)
        note_request(i);
}

static void (*fire_payload)(long first, long count);
static ASYNC_FUTURE(long) * futures;

static void start(const struct options *options)
{
    if (strcmp(options->payload, "word") == 0)
        fire_payload = fire_words;
    else if (strcmp(options->payload, "slow") == 0)
        fire_payload = fire_slow;
    else if (strcmp(options->payload, "text") == 0)
        fire_payload = fire_texts;
    else if (strcmp(options->payload, "block") == 0)
        fire_payload = fire_blocks;
    else if (strcmp(options->payload, "request") == 0)
        fire_payload = fire_requests;
    else
        die("unknown payload '%s'", options->payload);
    futures = allocate(options->size, sizeof(ASYNC_FUTURE(long)));

    set_number("ASYNC_DEFAULT_CORE_POOL_SIZE", options->workers);
    set_number("ASYNC_DEFAULT_MAX_POOL_SIZE", options->workers);
    set_number("ASYNC_FORKS_PARALLELISM", options->workers);
    if (options->capacity == UNBOUNDED_CAPACITY)
        setenv("ASYNC_DEFAULT_QUEUE_CAPACITY", "unbounded", 1);
    else if (options->capacity)
        set_number("ASYNC_DEFAULT_QUEUE_CAPACITY", options->capacity);
    if (async_init() != 0)
        die("%s", async_last_error());
}

static void fire(long first, long count)
{
    fire_payload(first, count);
}

static long take(ASYNC_FUTURE(long) future)
{
    long value = 0;
    int error = async_take(future, &value);
    if (error)
        die("a call failed: %s", async_strerror(error));
    return value;
}

static long roundtrip(long value)
{
    return take(reply_async(value));
}

static long fanout(long count)
{
    for (long i = 0; i < count; i++)
        futures[i] = reply_async(i);
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += take(futures[i]);
    return sum;
}

static long fib_on_workers(int n)
{
    return take(fib_async(n));
}

static long queens_on_workers(int size)
{
    return take(queens_async((struct board){.size = (int8_t)size}, 0, size));
}

static long tree_on_workers(long children)
{
    return take(tree_async(0, 0, children));
}

static void sort_on_workers(struct stretch whole)
{
    expect("the sort's error", async_take(sort_async(whole), NULL), 0);
}

const struct peer peer = {
    .start = start,
    .fire = fire,
    .roundtrip = roundtrip,
    .fanout = fanout,
    .fib = fib_on_workers,
    .queens = queens_on_workers,
    .tree = tree_on_workers,
    .sort = sort_on_workers,
    .own_jobs = own_jobs,
};
