#include "trees.h"

#include "borrowers.async.h"

enum {
    MAX_INPUTS = 3
};

unsigned allowed_shapes;

static bool allowed(enum shape shape)
{
    return allowed_shapes >> shape & 1;
}

static async_executor *some_executor(struct dice *dice)
{
    static const char *const names[] = {"pool", "tight", "serial", "steal"};
    return async_executor_find(names[below(dice, sizeof names / sizeof *names)]);
}

static async_executor *maybe_inline(struct dice *dice)
{
    return one_in(dice, 2) ? NULL : some_executor(dice);
}

static struct part *part_without_loan(struct place place, struct dice *dice)
{
    place.loan = NULL;
    return part_new(place, dice);
}

static void give_one(int *result, const void *value, void *unused)
{
    (void)value, (void)unused;
    *result = 1;
}

static int_future as_int(ASYNC_FUTURE(void) future)
{
    return async_then(future, NULL, int, give_one, NULL);
}

static int_future leaf(struct place place, struct dice *dice)
{
    if (one_in(dice, 6))
        return abstain_async(part_without_loan(place, dice));
    struct part *part = part_new(place, dice);
    switch (below(dice, 8)) {
    case 0:
        return borrow_tight_async(part);
    case 1:
        return borrow_serial_async(part);
    case 2:
        return borrow_in_forks_async(part, below(dice, 3));
    case 3:
        return borrow_after(moment(dice), part);
    case 4:
        return async_submit(some_executor(dice), int, on_submit, part);
    default:
        return borrow_async(part);
    }
}

static int_future stage(struct place place, struct dice *dice)
{
    int_future input = grow(place, dice);
    if (one_in(dice, 4))
        return abstain_next_then(input, part_without_loan(place, dice));
    struct part *part = part_new(place, dice);
    async_executor *executor = maybe_inline(dice);
    switch (below(dice, 5)) {
    case 0:
        return async_then(input, executor, int, on_value, part);
    case 1:
        return async_recover(input, executor, on_error, part);
    case 2:
        return async_handle(input, executor, int, on_either, part);
    case 3:
        return async_both(input, grow(place, dice), executor, int, on_values, part);
    default:
        return borrow_next_then(input, part);
    }
}

static int_future returned(struct place place, struct dice *dice)
{
    unsigned choice = below(dice, 4);
    if (choice == 0)
        return lend_own_async(part_without_loan(place, dice));
    struct part *part = part_new(place, dice);
    if (choice == 1)
        return pass_on_async(part);
    int_future input = grow(place, dice);
    if (choice == 2)
        return async_compose(input, maybe_inline(dice), int, on_value_pass_on, part);
    return async_recover_with(input, maybe_inline(dice), on_error_pass_on, part);
}

static int_future observe(int_future input, struct part *part, struct dice *dice)
{
    part->must_run = true;
    return async_observe(input, maybe_inline(dice), on_end, part);
}

static int_future observer(struct place place, struct dice *dice)
{
    struct part *part = part_new(place, dice);
    return observe(grow(place, dice), part, dice);
}

int_future grow_with_own_loan(struct place place, struct dice *dice)
{
    struct part *part = part_new(place, dice);
    place.loan = part->reclaims = loan_new(dice);
    place.kept = NULL;
    return observe(grow(place, dice), part, dice);
}

static int_future timeout(struct place place, struct dice *dice)
{
    int_future input = grow(place, dice);
    async_duration limit = moment(dice);
    return one_in(dice, 4) ? async_timeout_or(input, limit, 1) : async_timeout(input, limit);
}

static size_t grow_several(int_future inputs[MAX_INPUTS], struct place place, struct dice *dice)
{
    size_t count = 1 + below(dice, MAX_INPUTS);
    for (size_t i = 0; i < count; i++)
        inputs[i] = grow(place, dice);
    return count;
}

static int_future race_of(int_future *inputs, size_t count, struct dice *dice)
{
    return one_in(dice, 2) ? async_any(inputs, count) : async_first_success(inputs, count);
}

static int_future join_of(int_future *inputs, size_t count, struct dice *dice)
{
    switch (below(dice, 4)) {
    case 0:
        return as_int(async_all(inputs, count));
    case 1:
        return as_int(async_ignore(async_gather_or_fail(inputs, count)));
    default:
        return as_int(async_all_or_fail(inputs, count));
    }
}

static int_future race(struct place place, struct dice *dice)
{
    int_future inputs[MAX_INPUTS];
    return race_of(inputs, grow_several(inputs, place, dice), dice);
}

static int_future join(struct place place, struct dice *dice)
{
    int_future inputs[MAX_INPUTS];
    return join_of(inputs, grow_several(inputs, place, dice), dice);
}

static int_future as_completed(struct place place, struct dice *dice)
{
    int_future inputs[MAX_INPUTS];
    size_t count = grow_several(inputs, place, dice);
    async_as_completed(inputs, count);
    return (one_in(dice, 2) ? race_of : join_of)(inputs, count, dice);
}

static void repeat_quietly(void *part)
{
    touch(part);
}

/* The scope's future is the only handle that is left of its members. */
static ASYNC_FUTURE(void) fill_scope(struct place place, struct dice *dice)
{
    bool has_deadline = one_in(dice, 2);
    async_scope *scope = async_scope_open(has_deadline ? moment(dice) : ASYNC_FOREVER);
    for (unsigned left = below(dice, MAX_INPUTS + 1); left; left--) {
        if (one_in(dice, 6))
            abstain_quietly(part_without_loan(place, dice));
        else if (one_in(dice, 6))
            async_execute(some_executor(dice), on_execute, part_new(place, dice));
        else
            async_release(grow(place, dice));
    }
    if (has_deadline && one_in(dice, 4))
        async_release(async_repeat(some_executor(dice),
                                   async_fixed_delay(async_micros(0), async_micros(50)),
                                   repeat_quietly, part_new(place, dice)));
    return async_scope_close(scope);
}

static int_future scope(struct place place, struct dice *dice)
{
    struct place inside = place;
    inside.group = group_new(place.group, dice);
    ASYNC_FUTURE(void) closed = fill_scope(inside, dice);
    if (one_in(dice, 2))
        return as_int(closed);
    struct part *part = part_new(place, dice);
    part->ends = inside.group;
    part->must_run = true;
    return as_int(async_observe(closed, maybe_inline(dice), on_scope_end, part));
}

static int_future cancelled(struct place place, struct dice *dice)
{
    int_future future = grow(place, dice);
    async_cancel(future);
    return future;
}

static int_future retained(struct place place, struct dice *dice)
{
    int_future future = grow(place, dice);
    if (place.kept && place.kept->count < MAX_KEPT)
        place.kept->futures[place.kept->count++] = async_retain(future);
    return future;
}

/* Two stages share an input, so the root holds every handle of it but no stage has the only one. */
static int_future diamond(struct place place, struct dice *dice)
{
    int_future shared = grow(place, dice), sides[] = {async_retain(shared), shared};
    for (size_t i = 0; i < 2; i++)
        sides[i] = abstain_next_then(sides[i], part_without_loan(place, dice));
    return (one_in(dice, 2) ? race_of : join_of)(sides, 2, dice);
}

static int_future waiter(struct place place, struct dice *dice)
{
    return one_in(dice, 4) ? wait_in_vain_async(part_without_loan(place, dice))
                           : lend_and_wait_async(part_new(place, dice));
}

int_future grow(struct place place, struct dice *dice)
{
    static int_future (*const makers[SHAPES])(struct place, struct dice *) = {
        [STAGE] = stage,       [RETURNED] = returned,
        [OBSERVER] = observer, [OWN_LOAN] = grow_with_own_loan,
        [TIMEOUT] = timeout,   [RACE] = race,
        [JOIN] = join,         [AS_COMPLETED] = as_completed,
        [SCOPE] = scope,       [CANCELLED] = cancelled,
        [RETAINED] = retained, [WAITER] = waiter,
        [DIAMOND] = diamond};
    for (unsigned tries = 0; place.height && tries < 3; tries++) {
        enum shape shape = (enum shape)below(dice, SHAPES);
        if (allowed(shape)) {
            place.height--;
            return makers[shape](place, dice);
        }
    }
    return leaf(place, dice);
}

struct order {
    ASYNC_FUTURE(void) future;
    async_duration delay;
};

static void cancel_soon(void *result, void *context)
{
    (void)result;
    const struct order *order = context;
    async_sleep(order->delay);
    async_cancel(order->future);
}

/* Reclaims the loan as soon as the last handle has settled, while a cancel may be under way. */
static void await_and_reclaim(ASYNC_FUTURE(void) root, struct place place, struct group *ends,
                              struct dice *dice)
{
    struct order order = {root, moment(dice)};
    ASYNC_FUTURE(void) canceller = NULL;
    if (allowed(CANCELLED) && one_in(dice, 2))
        canceller = async_submit(async_executor_find("aside"), void, cancel_soon, &order);
    int code = canceller ? async_get(root, NULL) : async_take(root, NULL);
    if (ends)
        group_end(ends);
    for (size_t i = 0; i < place.kept->count; i++)
        check_outcome(async_take(place.kept->futures[i], NULL));
    reclaim(place.loan);
    check_outcome(code);
    if (canceller) {
        check_outcome(async_take(canceller, NULL));
        async_release(root);
    }
}

static void invoke(struct place place, struct dice *dice)
{
    void *contexts[MAX_INPUTS];
    int results[MAX_INPUTS];
    for (size_t i = 0; i < MAX_INPUTS; i++)
        contexts[i] = part_new(place, dice);
    async_executor *executor = some_executor(dice);
    int code = one_in(dice, 4)
                   ? async_invoke_all(executor, int, on_submit, contexts, MAX_INPUTS, results)
                   : async_invoke_any(executor, int, on_submit, contexts, MAX_INPUTS, results);
    reclaim(place.loan);
    check_outcome(code);
}

void lend(struct place place, struct dice *dice)
{
    struct kept kept = {0};
    place.loan = loan_new(dice);
    place.kept = &kept;
    if (allowed(RACE) && one_in(dice, 10)) {
        invoke(place, dice);
    } else if (allowed(SCOPE) && one_in(dice, 4)) {
        place.group = group_new(place.group, dice);
        await_and_reclaim(fill_scope(place, dice), place, place.group, dice);
    } else {
        await_and_reclaim(async_ignore(grow(place, dice)), place, NULL, dice);
    }
}
