/* async_readable and async_writable. */
#include "stopping.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

struct ends {
    int in, out;
};

static struct ends open_ends(bool sockets)
{
    int ends[2];
    if (sockets ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends)
                : pipe2(ends, O_NONBLOCK))
        abort();
    return (struct ends){ends[0], ends[1]};
}

static void close_ends(struct ends ends)
{
    close(ends.in);
    close(ends.out);
}

static bool stays_pending(ASYNC_FUTURE(void) future)
{
    return async_get_timed(future, NULL, MOMENT) == ASYNC_ETIMEOUT;
}

TEST(a_descriptor_is_readable_on_data_and_at_its_end)
{
    for (int sockets = 0; sockets < 2; sockets++) {
        struct ends ends = open_ends(sockets);
        ASYNC_FUTURE(void) ready = async_readable(ends.in);
        CHECK(stays_pending(ready));
        CHECK_EQ(write(ends.out, "x", 1), 1);
        CHECK_ENDS(ready, 0);
        CHECK_ENDS(async_readable(ends.in), 0);
        char byte;
        CHECK_EQ(read(ends.in, &byte, 1), 1);
        ready = async_readable(ends.in);
        CHECK(stays_pending(ready));
        close(ends.out);
        CHECK_ENDS(ready, 0);
        close(ends.in);
    }
}

TEST(a_full_descriptor_is_writable_once_it_is_drained)
{
    static char block[4096];
    for (int sockets = 0; sockets < 2; sockets++) {
        struct ends ends = open_ends(sockets);
        CHECK_ENDS(async_writable(ends.out), 0);
        while (write(ends.out, block, sizeof block) > 0)
            continue;
        ASYNC_FUTURE(void) ready = async_writable(ends.out);
        CHECK(stays_pending(ready));
        while (read(ends.in, block, sizeof block) > 0)
            continue;
        CHECK_ENDS(ready, 0);
        close_ends(ends);
    }
}

TEST(a_regular_file_is_always_ready_and_a_closed_descriptor_fails)
{
    struct scratch file = scratch_file("text");
    int descriptor = open(file.path, O_RDWR | O_CLOEXEC);
    CHECK_ENDS(async_readable(descriptor), 0);
    CHECK_ENDS(async_writable(descriptor), 0);
    close(descriptor);
    CHECK_ENDS(async_readable(descriptor), EBADF);
    CHECK_ENDS(async_writable(-1), EBADF);
    unlink(file.path);
}

/* A program that watches a descriptor after closing it may name one of the runtime's. */
TEST(watching_any_open_descriptor_leaves_other_watches_working)
{
    struct ends quiet = open_ends(false), ends = open_ends(false);
    ASYNC_FUTURE(void) pending = async_readable(quiet.in);
    for (int descriptor = 0; descriptor < 64; descriptor++)
        cancel_and_take(async_readable(descriptor));
    CHECK(stays_pending(pending));
    CHECK_ENDS(async_writable(ends.out), 0);
    CHECK_EQ(cancel_and_take(pending), ASYNC_ECANCELLED);
    close_ends(quiet);
    close_ends(ends);
}

static void open_and_close_descriptors(void *is_done)
{
    for (int i = 0; i < 2000; i++) {
        async_scope *scope = async_scope_open(ASYNC_FOREVER);
        if (async_cancel_fd() < 0)
            abort();
        async_release(async_scope_close(scope));
    }
    atomic_store((atomic_bool *)is_done, true);
}

TEST(a_descriptor_of_the_runtime_is_close_on_exec_from_the_start)
{
    CHECK_EQ(async_init(), 0);
    struct ends next = open_ends(false);
    close_ends(next);
    atomic_bool is_done = false;
    size_t inheritable = 0;
    async_execute(NULL, open_and_close_descriptors, &is_done);
    while (!atomic_load(&is_done)) {
        inheritable += fcntl(next.in, F_GETFD) == 0 || fcntl(next.out, F_GETFD) == 0;
        sched_yield();
    }
    CHECK_EQ(inheritable, 0);
}

TEST(waiters_on_one_descriptor_settle_and_are_cancelled_apart)
{
    struct ends ends = open_ends(true);
    ASYNC_FUTURE(void)
    readers[] = {async_readable(ends.in), async_readable(ends.in), async_readable(ends.in)};
    CHECK_ENDS(async_writable(ends.in), 0);
    CHECK(async_cancel(readers[1]));
    CHECK_ENDS(readers[1], ASYNC_ECANCELLED);
    CHECK(stays_pending(readers[0]));
    CHECK_EQ(write(ends.out, "x", 1), 1);
    CHECK_ENDS(readers[0], 0);
    CHECK_ENDS(readers[2], 0);
    close_ends(ends);
}

TEST(a_wait_for_a_descriptor_ends_with_its_timeout_its_scope_or_a_shutdown)
{
    struct ends ends = open_ends(false);
    CHECK_ENDS(async_timeout(async_readable(ends.in), async_millis(1)), ASYNC_ETIMEOUT);
    async_scope *scope = async_scope_open(MOMENT);
    ASYNC_FUTURE(void) ready = async_readable(ends.in);
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
    CHECK_ENDS(ready, ASYNC_ECANCELLED);
    ready = async_readable(ends.in);
    async_release(async_readable(ends.in));
    CHECK_UNCAUGHT(0);
    CHECK_ENDS(ready, ASYNC_ESHUTDOWN);
    CHECK_ENDS(async_writable(ends.out), 0);
    close_ends(ends);
}

TEST(a_wait_for_a_descriptor_that_loses_a_race_is_cancelled)
{
    struct ends ends = open_ends(false);
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(void) racers[] = {async_readable(ends.in), tick_async()};
    CHECK_ENDS(async_any(racers, 2), 0);
    CHECK_ENDS(async_scope_close(scope), 0);
    close_ends(ends);
}

TEST(thousands_of_descriptors_can_be_awaited_at_once)
{
    enum {
        MOST = 3000,
        SPARE = 100
    };
    static int descriptors[MOST];
    static ASYNC_FUTURE(void) futures[MOST];
    struct rlimit usual;
    CU_ASSERT_FATAL(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    rlim_t limit = usual.rlim_max < MOST + SPARE ? usual.rlim_max : MOST + SPARE;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual.rlim_max}), 0);
    size_t count = (size_t)limit - SPARE, wrong = 0;
    for (size_t i = 0; i < count; i++) {
        descriptors[i] = eventfd(0, EFD_CLOEXEC);
        futures[i] = async_readable(descriptors[i]);
    }
    for (size_t i = 0; i < count; i += 2)
        wrong += eventfd_write(descriptors[i], 1) != 0;
    for (size_t i = 0; i < count; i += 2)
        wrong += async_take(futures[i], NULL) != 0;
    for (size_t i = 1; i < count; i += 2)
        wrong += cancel_and_take(futures[i]) != ASYNC_ECANCELLED;
    CHECK_EQ(wrong, 0);
    for (size_t i = 0; i < count; i++)
        close(descriptors[i]);
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
}
