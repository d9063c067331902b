/* Per-thread resources. One that is never closed shows as a counted value left alive. */
#include "fixture.h"

static atomic_int opened, closed_elsewhere;

/* The value is the id of the thread that opened it. */
static void *open_value(void *letter)
{
    (void)letter;
    opened++;
    return counted_new(gettid());
}

static void close_value(void *value, void *letter)
{
    closed_elsewhere += counted_value(value) != gettid();
    note_text_direct(letter);
    counted_release(value);
}

static struct async_resource connection = {"a connection", open_value, close_value, "c"};

/* A statement needs its thread's connection for as long as it is open. */
static void *open_statement(void *unused)
{
    (void)unused;
    return async_resource_get(&connection);
}

static void close_statement(void *its_connection, void *unused)
{
    (void)unused;
    note_direct(counted_alive() && counted_value(its_connection) ? 's' : '!');
}

static struct async_resource statement = {"a statement", open_statement, close_statement, NULL};

static void forget_counts(void)
{
    opened = closed_elsewhere = 0;
}

static int is_own_value(void *resource)
{
    const struct counted *value = async_resource_get(resource);
    return value && counted_value(value) == gettid() && async_resource_get(resource) == value;
}

static int use_at_gate(void *resource)
{
    int own = is_own_value(resource);
    return hold_direct(own);
}

TEST(each_worker_opens_a_resource_once_and_closes_it_when_it_ends)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        forget_counts();
        async_executor *executor = use_kind(i, 0);
        struct async_config config = async_executor_config(executor);
        ASYNC_FUTURE(int) calls[2];
        for (size_t call = 0; call < config.max_pool_size; call++) {
            calls[call] = run_async(use_at_gate, &connection);
            gate_await(&gate, call + 1);
        }
        CHECK_EQ(counted_alive(), config.max_pool_size);
        gate_open(&gate);
        for (size_t call = 0; call < config.max_pool_size; call++)
            CHECK_GIVES(calls[call], true);
        for (int call = 0; call < 10; call++)
            CHECK_GIVES(run_async(is_own_value, &connection), true);
        CHECK_EQ(opened, config.max_pool_size + (config.type == ASYNC_TYPE_THREAD_PER_TASK) * 10U);
        async_executor_shutdown(executor);
        CHECK_EQ(async_executor_await_termination(executor, ASYNC_FOREVER), 0);
        CHECK_EQ(counted_alive(), 0);
        CHECK_EQ(closed_elsewhere, 0);
    }
}

static int ask_a_borrower(void *resource)
{
    return is_own_value(resource) && outcome(run_async(is_own_value, resource));
}

TEST(threads_that_time_out_and_spare_threads_close_their_resources)
{
    forget_counts();
    struct async_config config = pool_of(1, 1, 4, ASYNC_POLICY_BLOCK);
    config.allow_core_thread_timeout = true;
    config.keep_alive = async_millis(1);
    use(config);
    CHECK_GIVES(run_async(ask_a_borrower, &connection), true);
    AWAIT(counted_alive() == 0);
    CHECK_EQ(opened, 2);
    CHECK_EQ(closed_elsewhere, 0);
}

static bool run_at_once(async_task *task, void *unused)
{
    (void)unused;
    async_task_run(task);
    return true;
}

enum host {
    SYNC,
    FORCE_SYNC,
    CALLER_RUNS,
    LOOP,
    EXTERNAL,
    HOSTS
};

/* Has calls run on the program's own threads. Returns an executor to destroy, or NULL. */
static async_executor *use_host(enum host host)
{
    async_executor *own = NULL;
    label("host %d", host);
    forget_counts();
    if (host == SYNC) {
        use(async_config_of(ASYNC_TYPE_SYNC));
    } else if (host == FORCE_SYNC) {
        setenv("ASYNC_FORCE_SYNC", "1", 1);
        start("[default]\n");
        unsetenv("ASYNC_FORCE_SYNC");
    } else if (host == CALLER_RUNS) {
        use(pool_of(1, 1, 0, ASYNC_POLICY_CALLER_RUNS));
        occupy(1);
    } else {
        own = host == LOOP ? async_loop_open("own")
                           : async_executor_register("own", run_at_once, NULL);
        async_set_default_executor(own);
    }
    return own;
}

struct caller {
    async_executor *loop; /* or NULL */
    struct async_resource *in_call, *outside_calls;
    struct gate stay;
    int result;
};

static void *call_and_stay(void *context)
{
    struct caller *caller = context;
    ASYNC_FUTURE(int) call = run_async(is_own_value, caller->in_call);
    async_loop_run(caller->loop);
    caller->result = outcome(call);
    if (caller->outside_calls)
        caller->result &= is_own_value(caller->outside_calls);
    gate_pass(&caller->stay);
    return NULL;
}

TEST(a_resource_on_a_thread_of_the_programs_is_closed_when_that_ends_or_at_shutdown)
{
    for (enum host host = 0; host < HOSTS; host++, reset()) {
        async_executor *own = use_host(host);
        struct caller ends = {own, &statement, NULL, GATE, 0}, stays = ends, self = ends;
        gate_open(&ends.stay);
        pthread_join(spawn(call_and_stay, &ends), NULL);
        CHECK_TEXT(notes(), "sc");
        CHECK_EQ(closed_elsewhere, 0);

        pthread_t thread = spawn(call_and_stay, &stays);
        gate_await(&stays.stay, 1);
        gate_open(&self.stay);
        call_and_stay(&self);
        CHECK(ends.result == true && stays.result == true && self.result == true);
        CHECK_EQ(counted_alive(), 2);
        gate_open(&gate);
        CHECK_EQ(async_shutdown(), 0);
        CHECK_TEXT(notes(), "scscsc");
        gate_open(&stays.stay);
        pthread_join(thread, NULL);
        CHECK_TEXT(notes(), "scscsc");
        async_set_default_executor(NULL);
        CHECK_EQ(async_executor_destroy(own), 0);
    }
}

TEST(a_shutdown_spares_what_another_thread_has_used_outside_calls_and_what_that_depends_on)
{
    use_host(SYNC);
    struct caller caller = {NULL, &statement, &statement, GATE, 0};
    pthread_t thread = spawn(call_and_stay, &caller);
    gate_await(&caller.stay, 1);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_TEXT(notes(), "");
    gate_open(&caller.stay);
    pthread_join(thread, NULL);
    CHECK_EQ(caller.result, true);
    CHECK_TEXT(notes(), "sc");
}

TEST(a_resource_is_opened_again_after_a_shutdown)
{
    use_host(SYNC);
    for (int round = 1; round <= 3; round++) {
        CHECK_GIVES(run_async(is_own_value, &connection), true);
        CHECK_EQ(opened, round);
        CHECK_EQ(async_shutdown(), 0);
        CHECK_EQ(counted_alive(), 0);
    }
}

static void *open_at_third_try(void *tries)
{
    int try = ++*(int *)tries;
    if (try == 1)
        async_fail(ECONNREFUSED, "the database is down");
    return try < 3 ? NULL : counted_new(gettid());
}

static void close_quietly(void *value, void *unused)
{
    (void)unused;
    counted_release(value);
}

static void check_call_fails(struct async_resource *resource, int code, const char *message)
{
    ASYNC_FUTURE(int) call = run_async(is_own_value, resource);
    CHECK_EQ(async_get(call, NULL), code);
    CHECK_TEXT(async_error_message(call), message);
    async_release(call);
}

TEST(a_resource_that_cannot_be_opened_fails_the_call_and_is_tried_again)
{
    enum async_executor_type types[] = {ASYNC_TYPE_SINGLE, ASYNC_TYPE_SYNC};
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        use(async_config_of(types[i]));
        int tries = 0;
        struct async_resource shaky = {"the database", open_at_third_try, close_quietly, &tries};
        check_call_fails(&shaky, ECONNREFUSED, "the database is down");
        check_call_fails(&shaky, ASYNC_EFAILED,
                         "cannot open the database: its open function returned NULL");
        CHECK_GIVES(run_async(is_own_value, &shaky), true);
        CHECK_EQ(tries, 3);
        check_call_fails(NULL, ASYNC_EINVAL, "cannot open a resource: it has no open function");
        CHECK_EQ(async_shutdown(), 0);
    }
}

static void use_in_hook(void *resource)
{
    note_direct(is_own_value(resource) ? 'h' : '!');
}

TEST(a_workers_resources_are_closed_newest_first_after_its_stop_hook)
{
    forget_counts();
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    config.on_thread_start = config.on_thread_stop = use_in_hook;
    config.context = &connection;
    use(config);
    CHECK_GIVES(run_async(is_own_value, &statement), true);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_TEXT(notes(), "hhsc");
    CHECK_EQ(opened, 1);
}

/* Lets the test go on, and gives the other closer the time to close the connection too soon. */
static void close_statement_slowly(void *its_connection, void *closing)
{
    gate_open(closing);
    watch_a_moment();
    close_statement(its_connection, NULL);
}

TEST(a_thread_that_is_closing_its_resources_is_left_to_do_so_by_a_shutdown)
{
    use_host(SYNC);
    struct gate closing = GATE;
    struct async_resource slow = {"a statement", open_statement, close_statement_slowly, &closing};
    struct caller caller = {NULL, &slow, NULL, GATE, 0};
    gate_open(&caller.stay);
    pthread_t thread = spawn(call_and_stay, &caller);
    gate_pass(&closing);
    CHECK_EQ(async_shutdown(), 0);
    pthread_join(thread, NULL);
    CHECK_TEXT(notes(), "sc");
}

TEST(a_thread_that_ends_waits_for_a_shutdown_that_is_closing_its_newer_resources)
{
    use_host(SYNC);
    struct caller caller = {NULL, NULL, &connection, GATE, 0};
    struct async_resource slow = {"a statement", open_statement, close_statement_slowly,
                                  &caller.stay};
    caller.in_call = &slow;
    pthread_t thread = spawn(call_and_stay, &caller);
    gate_await(&caller.stay, 1);
    CHECK_EQ(async_shutdown(), 0);
    pthread_join(thread, NULL);
    CHECK_TEXT(notes(), "sc");
}

static void *call_and_end(void *unused)
{
    (void)outcome(run_async(is_own_value, &statement));
    gate_arrive(&gate);
    return unused;
}

TEST(a_resource_is_closed_once_when_its_thread_ends_during_a_shutdown)
{
    use_host(SYNC);
    for (size_t round = 1; round <= 100; round++) {
        pthread_t thread = spawn(call_and_end, NULL);
        gate_await(&gate, round);
        CHECK_EQ(async_shutdown(), 0);
        pthread_join(thread, NULL);
        CHECK_EQ(counted_alive(), 0);
    }
    CHECK(!strchr(notes(), '!'));
}
