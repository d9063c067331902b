/* Cron firings. */
#include "fixture.h"

static int64_t an_hour_later(const char *expression, int64_t after)
{
    return strcmp(expression, "never") == 0 ? STORE_NEVER : after + HOUR;
}

/* Returns how long after the turn the next firing is. */
static int64_t fire(struct store *on, unsigned number, const char *function, const char *expression)
{
    struct schedule schedule = {
        .expression = expression,
        .next_firing = an_hour_later,
        .call = new_call(number, (struct new_call){.function = function, .is_unique = true})};
    int64_t now = take_turn(on, (struct turn){.schedules = &schedule}).now;
    return schedule.due == STORE_NEVER ? STORE_NEVER : schedule.due - now;
}

TEST(a_schedule_starts_at_the_present_and_fires_once_for_all_that_it_missed)
{
    CHECK_EQ(fire(store(), 1, "f", "hourly"), HOUR);
    seam_move_schedules(connection(), -HOUR / 2);
    CHECK(fire(store(), 2, "f", "hourly") <= HOUR / 2);
    seam_move_schedules(connection(), -10 * HOUR);
    CHECK_EQ(fire(store(), 3, "f", "hourly"), HOUR);
    CHECK_TEXT(WORK(.wanted = 9), "3");
    SUCCEED(3);
    CHECK(fire(other_store(), 4, "f", "hourly") > HOUR / 2);
    CHECK_TEXT(LIST(0), "3");
}

TEST(a_firing_is_skipped_while_a_unique_call_is_live)
{
    ADD(1, .is_unique = true);
    ADD(2);
    WORK(.wanted = 1);
    fire(store(), 3, "f", "hourly");
    seam_move_schedules(connection(), -2 * HOUR);
    CHECK_EQ(fire(store(), 4, "f", "hourly"), HOUR);
    CHECK_EQ(cancel(1, false), CANCEL_ASKED_TO_STOP);
    seam_move_schedules(connection(), -2 * HOUR);
    fire(store(), 5, "f", "hourly");
    SUCCEED(1);
    seam_move_schedules(connection(), -2 * HOUR);
    fire(store(), 6, "f", "hourly");
    CHECK_TEXT(LIST(0), "1 2 6");
}

TEST(each_function_and_expression_has_its_own_date)
{
    fire(store(), 1, "f", "hourly");
    CHECK_EQ(fire(store(), 2, "f", "never"), STORE_NEVER);
    seam_move_schedules(connection(), -2 * HOUR);
    fire(store(), 3, "g", "hourly");
    fire(store(), 4, "f", "another");
    fire(store(), 5, "f", "never");
    fire(store(), 6, "f", "hourly");
    CHECK_TEXT(LIST(0), "6");
}

TEST(a_date_over_three_hours_ahead_is_set_back)
{
    fire(store(), 1, "f", "hourly");
    seam_move_schedules(connection(), 2 * HOUR);
    CHECK(fire(store(), 2, "f", "hourly") > 2 * HOUR);
    seam_move_schedules(connection(), 2 * HOUR);
    CHECK_EQ(fire(store(), 3, "f", "hourly"), HOUR);
    CHECK(fire(store(), 4, "f", "hourly") <= HOUR);
    CHECK_TEXT(LIST(0), "");
}
