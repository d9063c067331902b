#include "borrowers.impl.h"

#include "trees.h"

#include <errno.h>
#include <sched.h>

static void begin(struct part *part)
{
    atomic_fetch_add_explicit(&part->runs, 1, memory_order_relaxed);
    touch(part);
}

static void on_cancel(void *context)
{
    struct part *part = context;
    atomic_fetch_add_explicit(&part->hook_runs, 1, memory_order_relaxed);
    sched_yield();
    check_in_time(part);
}

static int end(struct part *part)
{
    /* A body that is slow to stop gives a handle the chance to settle too soon. */
    for (unsigned turns = below(&part->dice, 4); turns; turns--)
        sched_yield();
    if (one_in(&part->dice, 8))
        async_fail(EDOM, "as the dice said");
    touch(part);
    return 1;
}

static int work(struct part *part)
{
    begin(part);
    if (one_in(&part->dice, 4))
        EXPECT(async_on_cancel(on_cancel, part) == 0);
    if (one_in(&part->dice, 2) && async_sleep(moment(&part->dice)) != 0)
        EXPECT(async_cancel_requested());
    return end(part);
}

int borrow(struct part *part)
{
    return work(part);
}

void abstain_quietly(struct part *part)
{
    work(part);
}

int borrow_next(int input, struct part *part)
{
    (void)input;
    return work(part);
}

int abstain(struct part *part)
{
    return work(part);
}

int abstain_next(int input, struct part *part)
{
    (void)input;
    return work(part);
}

int borrow_tight(struct part *part)
{
    return work(part);
}

int borrow_serial(struct part *part)
{
    return work(part);
}

int_future pass_on(struct part *part)
{
    begin(part);
    int_future inner = grow(part->place, &part->dice);
    end(part);
    return inner;
}

int_future lend_own(struct part *part)
{
    begin(part);
    int_future inner = grow_with_own_loan(part->place, &part->dice);
    end(part);
    return inner;
}

int wait_in_vain(struct part *part)
{
    begin(part);
    struct place place = {.loan = loan_new(&part->dice), .group = part->place.group};
    int_future calls[] = {borrow_async(part_new(place, &part->dice)),
                          borrow_serial_async(part_new(place, &part->dice))};
    int code = async_take(async_all(calls, 2), NULL);
    reclaim(place.loan);
    EXPECT(code != 0);
    check_outcome(code);
    return end(part);
}

int borrow_in_forks(struct part *part, unsigned height)
{
    if (!height)
        return work(part);
    begin(part);
    struct borrow_in_forks_frame frame;
    borrow_in_forks_fork(&frame, part_new(part->place, &part->dice), height - 1);
    borrow_in_forks_direct(part_new(part->place, &part->dice), height - 1);
    borrow_in_forks_join(&frame);
    return end(part);
}

int lend_and_wait(struct part *part)
{
    begin(part);
    lend(part->place, &part->dice);
    return end(part);
}

void on_execute(void *part)
{
    work(part);
}

void on_submit(int *result, void *part)
{
    *result = work(part);
}

void on_value(int *result, const int *value, void *part)
{
    (void)value;
    *result = work(part);
}

void on_values(int *result, const int *first, const int *second, void *part)
{
    (void)first, (void)second;
    *result = work(part);
}

void on_error(int *result, const struct async_error *error, void *part)
{
    check_outcome(error->code);
    *result = work(part);
}

void on_either(int *result, const int *value, const struct async_error *error, void *part)
{
    EXPECT(!value != !error);
    *result = work(part);
}

int_future on_value_pass_on(const int *value, void *part)
{
    (void)value;
    return pass_on_direct(part);
}

int_future on_error_pass_on(const struct async_error *error, void *part)
{
    check_outcome(error->code);
    return pass_on_direct(part);
}

void on_end(const int *value, const struct async_error *error, void *context)
{
    struct part *part = context;
    EXPECT(!value != !error);
    if (part->reclaims)
        reclaim(part->reclaims);
    begin(part);
    end(part);
}

void on_scope_end(const void *value, const struct async_error *error, void *context)
{
    struct part *part = context;
    (void)value, (void)error;
    group_end(part->ends);
    begin(part);
    end(part);
}
