/* Functions that run on a schedule which the store keeps. */
#include "fixture.h"

#include <time.h>

#define EVERY_SECOND "[function tick]\ncron = * * * * * *\n"

static void await_next_second(void)
{
    for (time_t before = time(NULL); time(NULL) == before;)
        sleep_micros(1000);
}

TEST(each_firing_runs_once_among_several_workers)
{
    board->is_open = true;
    time_t began = time(NULL);
    start(EVERY_SECOND);
    pid_t workers[] = {launch_worker(EVERY_SECOND), launch_worker(EVERY_SECOND)};
    AWAIT(board->logged >= 2);
    for (size_t i = 0; i < COUNT(workers); i++)
        stop_worker(workers[i]);
    start_producer();
    /* time() may lag the store's clock by a tick of the kernel's. */
    CHECK(rows() <= async_clock_date().ns / 1000000000 - began);
}

TEST(a_firing_is_skipped_while_the_last_is_live)
{
    start(EVERY_SECOND);
    AWAIT(board->logged);
    await_next_second();
    sleep_micros(50000);
    CHECK_GIVES(add_async(1, 2), 3);
    CHECK_EQ(board->logged, 1);
    CHECK_EQ(rows(), 2);
}

TEST(missed_firings_run_once_after_a_restart)
{
    /* It next fires in about half a year, whatever the date is. */
    struct tm today;
    char yearly[64];
    gmtime_r(&(time_t){time(NULL)}, &today);
    (void)snprintf(yearly, sizeof yearly, "[function tick]\ncron = 0 0 0 1 %d *\n",
                   (today.tm_mon + 6) % 12 + 1);
    board->is_open = true;
    start(yearly);
    CHECK_GIVES(add_async(1, 2), 3);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(board->logged, 0);
    CHECK_EQ(run_shell(is_postgresql() ? "UPDATE asyncgen.schedules SET fired_until = '2001-01-01'"
                                       : "UPDATE asyncgen_schedules SET fired_until = 1000000000"),
             0);
    for (int i = 0; i < 2; i++) {
        start(yearly);
        AWAIT(board->logged);
        CHECK_GIVES(add_async(1, 2), 3);
        await_idle();
        CHECK_EQ(board->logged, 1);
    }
}
