/* Every row of data/stages.tsv, with each CompletableFuture operation in its C spelling. */
#include "fixture.h"
#include "table.h"

enum {
    OP,
    A,
    B,
    ORDER,
    CALLBACK,
    CALLED,
    OUTCOME,
    SOURCE,
    COLUMNS
};
/* A value or a failure's code says where it came from. */
enum {
    FROM_NONE,
    FROM_A,
    FROM_B,
    FROM_CALLBACK
};

static async_executor *executor;

struct trial {
    ASYNC_FUTURE(int) a, b;
    bool throws;
    int calls, misplaced;
    int seen; /* the value or code given to the callback; for two inputs, 10 * a + b */
};

static void called(void *context, int seen)
{
    struct trial *trial = context;
    trial->calls++;
    trial->misplaced += async_current_executor() != executor;
    trial->seen = seen;
    if (trial->throws)
        async_fail(FROM_CALLBACK, "thrown");
}

static void run_callback(void *nothing, const void *ignored, void *trial)
{
    (void)nothing, (void)ignored;
    called(trial, FROM_NONE);
}

static void accept_value(void *nothing, const int *value, void *trial)
{
    (void)nothing;
    called(trial, *value);
}

static void apply(int *result, const int *value, void *trial)
{
    called(trial, *value);
    *result = FROM_CALLBACK;
}

static void observe(const int *value, const struct async_error *error, void *trial)
{
    called(trial, !value == !error ? -1 : value ? *value : error->code);
}

static void handle(int *result, const int *value, const struct async_error *error, void *trial)
{
    observe(value, error, trial);
    *result = FROM_CALLBACK;
}

static void recover(int *result, const struct async_error *error, void *trial)
{
    handle(result, NULL, error, trial);
}

static ASYNC_FUTURE(int) compose(const int *value, void *trial)
{
    called(trial, *value);
    return async_retain(((struct trial *)trial)->b);
}

static ASYNC_FUTURE(int) recover_with(const struct async_error *error, void *trial)
{
    return compose(&error->code, trial);
}

static void accept_both(void *nothing, const int *a, const int *b, void *trial)
{
    (void)nothing;
    called(trial, 10 * *a + *b);
}

static void combine(int *result, const int *a, const int *b, void *trial)
{
    accept_both(NULL, a, b, trial);
    *result = FROM_CALLBACK;
}

static void give_none(int *result, const void *nothing, void *unused)
{
    (void)nothing, (void)unused;
    *result = FROM_NONE;
}

static ASYNC_FUTURE(int) valueless(ASYNC_FUTURE(void) future)
{
    return async_then(future, NULL, int, give_none, NULL);
}

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static ASYNC_FUTURE(int) attach_to_one(const char *op, struct trial *trial)
{
    ASYNC_FUTURE(int) a = async_retain(trial->a);
    if (is(op, "thenRun"))
        return valueless(async_then(async_ignore(a), executor, void, run_callback, trial));
    if (is(op, "thenAccept"))
        return valueless(async_then(a, executor, void, accept_value, trial));
    if (is(op, "thenApply"))
        return async_then(a, executor, int, apply, trial);
    if (is(op, "whenComplete"))
        return async_observe(a, executor, observe, trial);
    if (is(op, "handle"))
        return async_handle(a, executor, int, handle, trial);
    if (is(op, "exceptionally"))
        return async_recover(a, executor, recover, trial);
    if (is(op, "thenCompose"))
        return async_compose(a, executor, int, compose, trial);
    CHECK_TEXT(op, "exceptionallyCompose");
    return async_recover_with(a, executor, recover_with, trial);
}

static ASYNC_FUTURE(int) attach_to_two(const char *op, struct trial *trial)
{
    ASYNC_FUTURE(int) pair[] = {async_retain(trial->a), async_retain(trial->b)};
    if (is(op, "thenCombine"))
        return async_both(pair[0], pair[1], executor, int, combine, trial);
    if (is(op, "thenAcceptBoth"))
        return valueless(async_both(pair[0], pair[1], executor, void, accept_both, trial));
    if (is(op, "runAfterBoth"))
        return valueless(async_then(async_all(pair, 2), executor, void, run_callback, trial));
    if (is(op, "allOf"))
        return valueless(async_all(pair, 2));
    ASYNC_FUTURE(int) either = async_any(pair, 2);
    if (is(op, "applyToEither"))
        return async_then(either, executor, int, apply, trial);
    if (is(op, "acceptEither"))
        return valueless(async_then(either, executor, void, accept_value, trial));
    if (is(op, "runAfterEither"))
        return valueless(async_then(async_ignore(either), executor, void, run_callback, trial));
    CHECK_TEXT(op, "anyOf");
    return either;
}

/* Then lets whatever that set off finish. */
static void settle(ASYNC_FUTURE(int) promise, const char *how, int origin)
{
    if (is(how, "ok"))
        CHECK(async_complete(promise, origin));
    else if (is(how, "failed"))
        CHECK(async_complete_error(promise, origin, "failed"));
    else if (is(how, "cancelled"))
        CHECK(async_cancel(promise));
    (void)async_error_of(promise); /* so that a failure that loses is not reported */
    if (executor)
        CHECK_EQ(async_executor_await_idle(executor, ASYNC_FOREVER), 0);
}

static int expected_input(char **row)
{
    if (strncmp(row[OP], "run", 3) == 0 || is(row[OP], "thenRun"))
        return FROM_NONE;
    if (is(row[OP], "thenCombine") || is(row[OP], "thenAcceptBoth"))
        return 10 * FROM_A + FROM_B;
    if (strstr(row[OP], "Either") && is(row[ORDER], "ba"))
        return FROM_B;
    return is(row[A], "cancelled") ? ASYNC_ECANCELLED : FROM_A;
}

static void check_result(char **row, const struct trial *trial, ASYNC_FUTURE(int) result)
{
    CHECK_EQ(async_is_done(result), !is(row[OUTCOME], "pending"));
    CHECK_EQ(trial->calls, is(row[CALLED], "yes"));
    CHECK_EQ(trial->misplaced, 0);
    if (trial->calls)
        CHECK_EQ(trial->seen, expected_input(row));
    if (!async_is_done(result))
        return;
    int value = -1, error = async_get(result, &value);
    const struct async_error *failure = async_error_of(result);
    CHECK_TEXT(error ? "failed" : "ok", row[OUTCOME]);
    if (is(row[SOURCE], "a") || is(row[SOURCE], "b")) {
        bool from_a = is(row[SOURCE], "a");
        int origin = from_a ? FROM_A : FROM_B;
        CHECK_EQ(error ? error : value,
                 is(row[from_a ? A : B], "cancelled") ? ASYNC_ECANCELLED : origin);
        CHECK(!failure || is(failure->message, async_error_message(from_a ? trial->a : trial->b)));
    } else {
        CHECK_EQ(error ? error : value, is(row[SOURCE], "none") ? FROM_NONE : FROM_CALLBACK);
    }
}

static void check_row(char **row)
{
    struct trial trial = {async_promise(int), async_promise(int),
                          .throws = is(row[CALLBACK], "throws")};
    bool one_input = is(row[B], "-") || strstr(row[OP], "Compose");
    ASYNC_FUTURE(int) result = (one_input ? attach_to_one : attach_to_two)(row[OP], &trial);
    CHECK(!async_is_done(result));
    if (is(row[ORDER], "ba"))
        settle(trial.b, row[B], FROM_B);
    settle(trial.a, row[A], FROM_A);
    if (is(row[ORDER], "ab"))
        settle(trial.b, row[B], FROM_B);
    check_result(row, &trial, result);

    (void)async_cancel(trial.b);
    (void)outcome(result);
    async_release(trial.a);
    async_release(trial.b);
    /* An observer that fails after its input did cannot pass its own failure on. */
    CHECK_UNCAUGHT(is(row[OP], "whenComplete") && trial.throws && !is(row[A], "ok"));
}

TEST(jdk_inline_stages_match_every_recorded_row)
{
    executor = NULL;
    CHECK_EQ(for_each_row("tests/runtime/data/stages.tsv", COLUMNS, check_row), 414);
}

TEST(jdk_stages_on_an_executor_match_every_recorded_row)
{
    executor = async_executor_find("back");
    CHECK_EQ(for_each_row("tests/runtime/data/stages.tsv", COLUMNS, check_row), 414);
}
