/* async_signal. */
#include "stopping.h"

#include <signal.h>

static bool has_default_handler(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

TEST(a_signal_settles_each_of_its_futures_and_no_other)
{
    ASYNC_FUTURE(int) futures[] = {async_signal(SIGUSR1), async_signal(SIGUSR1)};
    ASYNC_FUTURE(int) other = async_signal(SIGUSR2);
    CHECK_EQ(kill(getpid(), SIGUSR1), 0);
    CHECK_GIVES(futures[0], SIGUSR1);
    CHECK_GIVES(futures[1], SIGUSR1);
    CHECK_CANCELS(other);
}

TEST(a_signal_between_two_futures_is_kept_for_the_second)
{
    ASYNC_FUTURE(int) first = async_signal(SIGUSR1);
    CHECK_EQ(raise(SIGUSR1), 0);
    CHECK_GIVES(first, SIGUSR1);
    CHECK_EQ(raise(SIGUSR1), 0);
    CHECK_GIVES(async_signal(SIGUSR1), SIGUSR1);
    CHECK_ENDS(async_timeout(async_signal(SIGUSR1), MOMENT), ASYNC_ETIMEOUT);
}

TEST(a_signal_is_kept_after_its_futures_were_cancelled_or_lost_a_race)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    async_release(async_signal(SIGUSR1));
    CHECK_CANCELS(async_signal(SIGUSR1));
    CHECK_CANCELS(async_scope_close(scope));
    ASYNC_FUTURE(int) racers[] = {async_signal(SIGUSR1), twice_async(21)};
    CHECK_GIVES(async_any(racers, 2), 42);
    CU_ASSERT_FATAL(!has_default_handler(SIGUSR1));
    CHECK_EQ(raise(SIGUSR1), 0);
    CHECK_GIVES(async_signal(SIGUSR1), SIGUSR1);
}

TEST(a_shutdown_fails_the_future_for_a_signal_and_restores_its_handler)
{
    ASYNC_FUTURE(int) future = async_signal(SIGUSR1);
    CHECK_UNCAUGHT(0);
    CHECK_ENDS(future, ASYNC_ESHUTDOWN);
    CHECK(has_default_handler(SIGUSR1));
}

TEST(a_signal_that_cannot_be_caught_is_refused)
{
    int numbers[] = {SIGKILL, SIGSTOP, SIGSEGV, 0, -1, 1000};
    for (size_t i = 0; i < COUNT(numbers); i++)
        CHECK_ENDS(async_signal(numbers[i]), EINVAL);
}
