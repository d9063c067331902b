/* The decorator, carrying a thread's trace id from whoever makes a call to its body. */
#include "fixture.h"

static _Thread_local struct counted *trace_id;

static void *capture(void)
{
    if (trace_id)
        counted_retain(trace_id);
    return trace_id;
}

static void *enter(void *captured)
{
    struct counted *displaced = trace_id;
    trace_id = captured;
    return displaced;
}

static void leave(void *displaced)
{
    trace_id = displaced;
}

static void release(void *captured)
{
    if (captured)
        counted_release(captured);
}

static const struct async_decorator tracing = {capture, enter, leave, release};

/* 0 is none. A capture that is never released shows as a counted value left alive. */
static void set_id(int id)
{
    release(trace_id);
    trace_id = id ? counted_new(id) : NULL;
}

static int read_id(void *unused)
{
    (void)unused;
    return trace_id ? counted_value(trace_id) : 0;
}

static int read_id_in_a_further_call(void *unused)
{
    return outcome(on_back_async(read_id, unused));
}

static void stage_id(int *result, const int *value, void *unused)
{
    (void)value;
    *result = read_id(unused);
}

TEST(the_decorator_carries_context_to_bodies_and_restores_the_workers)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        use(kind_at(i).config);
        async_set_decorator(&tracing);
        set_id(7);
        CHECK_GIVES(run_async(read_id, NULL), 7);
        CHECK_GIVES(run_async(read_id_in_a_further_call, NULL), 7);
        CHECK_GIVES(run_after(async_micros(100), read_id, NULL), 7);
        async_set_decorator(NULL);
        for (int call = 0; call < 4; call++)
            CHECK_GIVES(run_async(read_id, NULL), 0);
        set_id(0);
    }
}

TEST(a_stage_gets_the_context_of_whoever_attached_it)
{
    async_set_decorator(&tracing);
    ASYNC_FUTURE(int) promise = async_promise(int);
    set_id(1);
    ASYNC_FUTURE(int) in_line = async_then(async_retain(promise), NULL, int, stage_id, NULL);
    set_id(2);
    ASYNC_FUTURE(int)
    pooled = async_then(async_retain(promise), async_executor_find("back"), int, stage_id, NULL);
    set_id(3);
    ASYNC_FUTURE(int) typed = run_then_run(async_retain(promise), read_id, NULL);
    set_id(4);
    CHECK(async_complete(promise, 0));
    CHECK_EQ(read_id(NULL), 4);
    CHECK_GIVES(in_line, 1);
    CHECK_GIVES(pooled, 2);
    CHECK_GIVES(typed, 3);
    CHECK_GIVES(async_then(promise, NULL, int, stage_id, NULL), 4);
    set_id(0);
}

static int read_and_clear_id(void *unused)
{
    int id = read_id(unused);
    trace_id = NULL;
    return id;
}

TEST(the_callers_context_is_restored_after_caller_runs_and_sync)
{
    struct async_config configs[] = {pool_of(1, 1, 0, ASYNC_POLICY_CALLER_RUNS),
                                     async_config_of(ASYNC_TYPE_SYNC)};
    for (size_t i = 0; i < COUNT(configs); i++, reset()) {
        use(configs[i]);
        occupy(configs[i].max_pool_size);
        async_set_decorator(&tracing);
        set_id(7);
        CHECK_GIVES(run_async(read_and_clear_id, NULL), 7);
        CHECK_EQ(read_id(NULL), 7);
        set_id(0);
    }
}

static int note_id(void *unused)
{
    note_direct((char)('0' + read_id(unused)));
    return 0;
}

TEST(each_run_of_a_repeated_call_gets_the_context)
{
    async_set_decorator(&tracing);
    set_id(5);
    async_release(run_every(async_fixed_rate(async_millis(0), async_micros(500)), note_id, NULL));
    set_id(0);
    AWAIT(strlen(notes()) >= 3);
    CHECK_EQ(strncmp(notes(), "555", 3), 0);
}

TEST(a_capture_is_released_when_the_body_never_runs)
{
    async_executor *pool = use(pool_of(1, 1, 2, ASYNC_POLICY_ABORT));
    occupy(1);
    async_set_decorator(&tracing);
    set_id(7);
    ASYNC_FUTURE(int) cancelled = twice_async(1), stopped = twice_async(1);
    CHECK_ENDS(twice_async(1), ASYNC_EREJECTED);
    CHECK_ENDS(twice_then(async_failed(int, EIO, "no input")), EIO);
    CHECK(async_cancel(cancelled));
    CHECK_EQ(async_executor_stop(pool), 1);
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);
    CHECK_ENDS(stopped, ASYNC_ECANCELLED);
    set_id(0);
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(counted_alive(), 0);
}

TEST(a_call_keeps_the_decorator_that_it_was_made_under)
{
    static const struct async_decorator without_release = {capture, enter, leave, NULL};
    use_one_thread();
    occupy(1);
    set_id(7);
    ASYNC_FUTURE(int) before = run_async(read_id, NULL);
    async_set_decorator(&without_release);
    ASYNC_FUTURE(int) under = run_async(read_id, NULL);
    async_set_decorator(NULL);
    gate_open(&gate);
    CHECK_GIVES(before, 0);
    CHECK_GIVES(under, 7);
    release(trace_id);
    set_id(0);
}

static void note_id_in_handler(const struct async_error *error, void *unused)
{
    (void)error;
    note_id(unused);
}

static int fail_now(void *unused)
{
    (void)unused;
    async_fail(EIO, "on purpose");
    return 0;
}

/* Drops the future under another id, and checks which id the handler ran with. */
static void check_reported_with(ASYNC_FUTURE(int) future, const char *id)
{
    set_id(9);
    AWAIT(async_is_done(future));
    async_release(future);
    CHECK_EQ(read_id(NULL), 9);
    set_id(0);
    gate_open(&gate);
    async_shutdown();
    CHECK_TEXT(notes(), id);
    reset();
}

static void report_ids_from(int id)
{
    async_set_uncaught_handler(note_id_in_handler, NULL);
    async_set_decorator(&tracing);
    set_id(id);
}

TEST(the_uncaught_handler_runs_in_the_context_of_the_call_that_failed)
{
    label("a call");
    report_ids_from(1);
    check_reported_with(run_async(fail_now, NULL), "1");

    label("a call with no future");
    report_ids_from(2);
    fail_unseen(EIO);
    check_reported_with(twice_async(1), "2");

    label("stages that pass the failure on");
    report_ids_from(3);
    ASYNC_FUTURE(int) first = run_async(fail_now, NULL);
    set_id(8);
    check_reported_with(twice_then(twice_then(first)), "3");

    label("a returned future");
    report_ids_from(4);
    check_reported_with(fail_later_async(EIO), "4");

    label("a timeout");
    report_ids_from(5);
    check_reported_with(async_timeout(async_promise(int), async_micros(100)), "5");

    label("a rejected call");
    use(pool_of(1, 1, 0, ASYNC_POLICY_ABORT));
    occupy(1);
    report_ids_from(6);
    check_reported_with(twice_async(1), "6");

    label("a member of a scope");
    report_ids_from(7);
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    async_release(run_async(fail_now, NULL));
    check_reported_with((ASYNC_FUTURE(int))async_scope_close(scope), "7");
}

TEST(each_failed_run_of_a_repeated_call_is_reported_in_its_context)
{
    report_ids_from(5);
    async_release(run_every(async_fixed_rate(async_millis(0), async_micros(500)), fail_now, NULL));
    set_id(0);
    AWAIT(strlen(notes()) >= 3);
    CHECK_EQ(strncmp(notes(), "555", 3), 0);
}

/* Each of these notes its capital on entry, and its small letter on leaving. */
static void *capture_a(void)
{
    return counted_new('A');
}

static void *capture_b(void)
{
    return counted_new('B');
}

static void *capture_c(void)
{
    return counted_new('C');
}

static void *note_entry(void *letter)
{
    note_direct((char)counted_value(letter));
    return letter;
}

static void note_leaving(void *letter)
{
    note_direct((char)(counted_value(letter) - 'A' + 'a'));
}

static const struct async_decorator letter_a = {capture_a, note_entry, note_leaving, release},
                                    letter_b = {capture_b, note_entry, note_leaving, release},
                                    letter_c = {capture_c, note_entry, note_leaving, release};

static void check_order(const char *expected)
{
    size_t before = strlen(notes());
    CHECK_ENDS(note_async('-'), 0);
    CHECK_TEXT(notes() + before, expected);
}

TEST(several_decorators_nest_in_the_order_in_which_they_were_added)
{
    CHECK_EQ(async_add_decorator(&letter_b), 0);
    CHECK_EQ(async_add_decorator(&letter_c), 0);
    CHECK_EQ(async_add_decorator(&letter_b), 0);
    check_order("BC-cb");
    async_set_decorator(&letter_a);
    check_order("ABC-cba");
    async_set_decorator(NULL);
    async_remove_decorator(&letter_b);
    check_order("C-c");
    CHECK_EQ(async_add_decorator(&letter_a), 0);
    check_order("AC-ca");
    async_remove_decorator(&letter_a);
    async_remove_decorator(&letter_c);
    check_order("-");
}

TEST(a_decorator_is_refused_if_it_lacks_a_function_or_there_is_no_place_for_it)
{
    static const struct async_decorator incomplete = {capture, enter, NULL, NULL};
    static struct async_decorator many[ASYNC_MAX_DECORATORS];
    CHECK_EQ(async_add_decorator(NULL), ASYNC_EINVAL);
    CHECK_EQ(async_add_decorator(&incomplete), ASYNC_EINVAL);
    for (size_t i = 0; i < COUNT(many); i++) {
        many[i] = letter_b;
        CHECK_EQ(async_add_decorator(&many[i]), 0);
    }
    CHECK_EQ(async_add_decorator(&letter_c), ASYNC_EINVAL);
    async_set_decorator(&letter_a);
    check_order("ABBBBBBBBBBBBBBBB-bbbbbbbbbbbbbbbba");
    for (size_t i = 0; i < COUNT(many); i++)
        async_remove_decorator(&many[i]);
}

static void *add_and_remove(void *decorator)
{
    for (int i = 0; i < SCALED(5000); i++) {
        (void)async_add_decorator(decorator);
        async_remove_decorator(decorator);
    }
    return NULL;
}

TEST(a_decorator_is_in_force_while_other_libraries_add_and_remove_theirs)
{
    static struct async_decorator others[] = {{capture, enter, leave, release},
                                              {capture, enter, leave, release}};
    pthread_t threads[] = {spawn(add_and_remove, &others[0]), spawn(add_and_remove, &others[1])};
    set_id(7);
    size_t wrong = 0;
    for (int i = 0; i < SCALED(1000); i++) {
        wrong += async_add_decorator(&tracing) != 0 || outcome(run_async(read_id, NULL)) != 7;
        async_remove_decorator(&tracing);
    }
    set_id(0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_EQ(wrong, 0);
}
