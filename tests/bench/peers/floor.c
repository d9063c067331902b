/*
 * The floors: what the hardware and the kernel charge with no pool at all. The variants are
 *   ring        one producer passes words to spinning consumers
 *   cache-line  two spinning threads hand one cache line back and forth
 *   futex       a worker sleeps in the kernel until it is woken
 *   plain-call  the fork-join jobs as ordinary recursion on one thread
 */
#include "../native/peer.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RING_SIZE = 65536,
    SPINS_BEFORE_YIELD = 4096
};

/* Each release of `head` or `tail` pairs with the other side's load of it. */
static struct {
    _Alignas(128) atomic_long head;
    _Alignas(128) atomic_long tail;
    _Alignas(128) atomic_long words[RING_SIZE];
} ring;

static _Alignas(128) atomic_uint wakes;
static bool sleepy;

/* Odd when it holds an answer; a question is twice its value, plus two. */
static struct {
    _Alignas(128) atomic_long word;
} line = {1};

/* Returns the tail, once it is past `head`. */
static long await_words(long head)
{
    for (;;) {
        unsigned seen = wakes;
        long tail = ring.tail;
        if (tail > head)
            return tail;
        if (sleepy)
            syscall(SYS_futex, &wakes, FUTEX_WAIT_PRIVATE, seen, NULL);
        else
            sched_yield();
    }
}

static long word_at(long index)
{
    return atomic_load_explicit(&ring.words[index % RING_SIZE], memory_order_relaxed);
}

static void *consume_alone(void *unused)
{
    for (long head = 0;;) {
        for (long tail = await_words(head); head < tail; head++)
            tally(word_at(head));
        atomic_store_explicit(&ring.head, head, memory_order_release);
    }
    return unused;
}

static void *consume_shared(void *unused)
{
    for (long tail = 0;;) {
        long head = ring.head;
        if (head >= tail)
            tail = await_words(head);
        long word = word_at(head);
        if (atomic_compare_exchange_weak(&ring.head, &head, head + 1))
            tally(word);
    }
    return unused;
}

static void fire(long first, long count)
{
    long tail = ring.tail;
    long limit = ring.head + RING_SIZE;
    for (long i = first; i < first + count; i++) {
        while (tail == limit && (limit = ring.head + RING_SIZE) == tail)
            sched_yield();
        atomic_store_explicit(&ring.words[tail % RING_SIZE], i, memory_order_relaxed);
        atomic_store_explicit(&ring.tail, ++tail, memory_order_release);
    }
    if (sleepy) {
        wakes++;
        syscall(SYS_futex, &wakes, FUTEX_WAKE_PRIVATE, 1);
    }
}

static long await_parity(long parity)
{
    for (long spins = 1;; spins++) {
        long word = line.word;
        if (word % 2 == parity)
            return word;
        if (spins % SPINS_BEFORE_YIELD == 0)
            sched_yield();
    }
}

/* Each release of the line pairs with the load in await_parity. */
static void *answer_questions(void *unused)
{
    for (;;)
        atomic_store_explicit(&line.word, answer(await_parity(0) / 2 - 1), memory_order_release);
    return unused;
}

static long roundtrip(long value)
{
    atomic_store_explicit(&line.word, 2 * value + 2, memory_order_release);
    return await_parity(1);
}

__attribute__((noinline)) static long plain_fib(int n)
{
    if (n < 2)
        return n;
    fib_mark(n);
    long left = plain_fib(n - 1);
    long right = plain_fib(n - 2);
    /* Keeps both calls: the compiler would turn the second into a loop. */
    __asm__ volatile("" : "+r"(right));
    return left + right;
}

static void *replace_with_fib(void *context)
{
    long *n = context;
    *n = plain_fib((int)*n);
    return NULL;
}

static long fib(int n)
{
    long value = n;
    pthread_join(start_thread(replace_with_fib, &value), NULL);
    return value;
}

static long queens(int size)
{
    return queens_plainly((struct board){.size = (int8_t)size}, 0, size);
}

static long tree(long children)
{
    return tree_plainly(0, 0, children);
}

static void start(const struct options *options)
{
    sleepy = strcmp(options->variant, "futex") == 0;
    if (sleepy || strcmp(options->variant, "ring") == 0)
        for (long i = 0; i < options->workers; i++)
            start_thread(options->workers == 1 ? consume_alone : consume_shared, NULL);
    else if (strcmp(options->variant, "cache-line") == 0)
        start_thread(answer_questions, NULL);
    else if (strcmp(options->variant, "plain-call") != 0)
        die("unknown variant '%s'", options->variant);
}

const struct peer peer = {.start = start,
                          .fire = fire,
                          .roundtrip = roundtrip,
                          .fib = fib,
                          .queens = queens,
                          .tree = tree,
                          .sort = sort_plainly};
