#include "book.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARTS = 1 << 16,
    BUFFER_SIZE = 48
};

static struct part parts[MAX_PARTS];
static atomic_size_t issued;
static uint64_t round_seed;

void breach(const char *file, int line, const char *rule)
{
    (void)fprintf(stderr, "%s:%d: broken in round %" PRIu64 ": %s\n", file, line, round_seed, rule);
    abort();
}

static bool is_set(const atomic_bool *flag)
{
    return atomic_load_explicit(flag, memory_order_relaxed);
}

void check_outcome(int code)
{
    EXPECT(code == 0 || code == EDOM || code == ASYNC_ECANCELLED || code == ASYNC_ETIMEOUT ||
           code == ASYNC_EREJECTED || code == ASYNC_EDEADLOCK || code == ASYNC_ESHUTDOWN);
}

static void report(const struct async_error *error, void *unused)
{
    (void)unused;
    EXPECT(error->code != ASYNC_ECANCELLED);
    check_outcome(error->code);
}

void book_open(uint64_t seed)
{
    round_seed = seed;
    issued = 0;
    async_set_uncaught_handler(report, NULL);
}

size_t book_close(void)
{
    for (const struct part *part = parts; part < parts + issued; part++) {
        EXPECT(part->runs <= 1 && part->hook_runs <= 1);
        EXPECT(part->runs == 1 || !part->must_run);
        EXPECT(!part->place.loan || is_set(&part->place.loan->reclaimed));
    }
    return issued;
}

struct part *part_new(struct place place, struct dice *dice)
{
    size_t index = atomic_fetch_add_explicit(&issued, 1, memory_order_relaxed);
    EXPECT(index < MAX_PARTS);
    struct part *part = &parts[index];
    place.kept = NULL;
    *part = (struct part){.place = place, .dice = {roll(dice)}};
    if (place.loan) {
        EXPECT(!is_set(&place.loan->reclaimed));
        part->buffer = malloc(BUFFER_SIZE);
        EXPECT(part->buffer);
        part->next = atomic_exchange_explicit(&place.loan->parts, part, memory_order_relaxed);
    }
    return part;
}

struct loan *loan_new(struct dice *dice)
{
    return &part_new((struct place){0}, dice)->own_loan;
}

struct group *group_new(struct group *outer, struct dice *dice)
{
    struct group *group = &part_new((struct place){0}, dice)->own_group;
    group->outer = outer;
    return group;
}

void check_in_time(const struct part *part)
{
    EXPECT(!part->place.loan || !is_set(&part->place.loan->reclaimed));
    for (const struct group *group = part->place.group; group; group = group->outer)
        EXPECT(!is_set(&group->ended));
}

void touch(struct part *part)
{
    /* The write is first, so that a sanitizer can say where the buffer was freed. */
    if (part->buffer)
        memset(part->buffer, 'x', BUFFER_SIZE);
    check_in_time(part);
}

void reclaim(struct loan *loan)
{
    EXPECT(!atomic_exchange_explicit(&loan->reclaimed, true, memory_order_relaxed));
    struct part *part = atomic_load_explicit(&loan->parts, memory_order_relaxed);
    for (; part; part = part->next)
        free(part->buffer);
}

void group_end(struct group *group)
{
    atomic_store_explicit(&group->ended, true, memory_order_relaxed);
}
