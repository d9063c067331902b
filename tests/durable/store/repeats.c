/* Turns that were committed, and are repeated because their process could not know that. */
#include "fixture.h"

static int cancel_with(const char *token, unsigned number)
{
    struct cancellation cancellation = {.id = id(number), .token = token};
    TURN(.cancellations = &cancellation);
    return (int)cancellation.effect;
}

TEST(a_repeated_join_counts_its_caller_once)
{
    ADD(1, .is_unique = true);
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
    CHECK_EQ(cancel(1, false), CANCEL_BEFORE_START);
}

TEST(a_repeated_join_finds_the_same_call_whatever_has_become_of_it)
{
    add_many(1, 2, (struct new_call){.is_unique = true});
    WORK(.wanted = 1);
    CHECK_EQ(cancel(1, true), CANCEL_ASKED_TO_STOP);
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    SUCCEED(1);
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    ADD(3, .is_unique = true);
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    CHECK_EQ(cancel(3, false), CANCEL_BEFORE_START);
    CHECK_TEXT(LIST(0), "1 3");
}

TEST(a_repeated_cancel_takes_one_caller_off)
{
    add_many(1, 3, (struct new_call){.is_unique = true});
    for (unsigned i = 0; i < 6; i++)
        CHECK_EQ(cancel_with(id(100 + i / 3), 1), CANCEL_LEFT_TO_OTHERS);
    CHECK_TEXT(states(1, 1), "ready");
    CHECK_EQ(cancel_with(id(102), 1), CANCEL_BEFORE_START);
    CHECK_EQ(cancel_with(id(102), 1), CANCEL_FOUND_NO_LIVE_CALL);
}

TEST(a_repeated_cancel_of_a_running_call_leaves_an_equal_new_one_alone)
{
    ADD(1, .is_unique = true);
    WORK(.wanted = 1);
    CHECK_EQ(cancel_with(id(100), 1), CANCEL_ASKED_TO_STOP);
    ADD(2, .is_unique = true);
    CHECK_EQ(cancel_with(id(100), 1), CANCEL_ASKED_TO_STOP);
    CHECK_TEXT(states(1, 2), "running ready");
}

/* A call and a token can be used afresh only if the store has kept nothing of them. */
TEST(joins_and_tokens_go_when_their_call_is_removed_or_restarted)
{
    enum {
        PRUNED,
        PURGED,
        DELETED,
        RESTARTED,
        KEPT
    };
    for (unsigned way = 0; way <= KEPT; way++) {
        label("way %u", way);
        add_many(1, 2, (struct new_call){.is_unique = true});
        CHECK_EQ(cancel_with(id(100), 1), CANCEL_LEFT_TO_OTHERS);
        CHECK_EQ(cancel_with(id(101), 1), CANCEL_BEFORE_START);
        await_date(look(1).ended + 2);
        if (way == PRUNED)
            TURN(.keep_results = 1);
        if (way == PURGED)
            change(CHANGE_PURGE, (struct call_filter){0});
        if (way == RESTARTED)
            change(CHANGE_RETRY, (struct call_filter){0});
        if (way == DELETED || way == RESTARTED)
            SQL("DELETE FROM @");
        CHECK_TEXT(ADD(2, .is_unique = true).joined, way == KEPT ? id(1) : "");
        SQL("DELETE FROM @");
    }
}

static int64_t an_hour_later(const char *expression, int64_t after)
{
    (void)expression;
    return after + HOUR;
}

TEST(no_step_of_a_repeated_turn_takes_effect_twice)
{
    struct schedule schedule = {
        .expression = "hourly",
        .next_firing = an_hour_later,
        .call = new_call(20, (struct new_call){.function = "tick", .is_unique = true})};
    TURN(.schedules = &schedule);
    seam_move_schedules(connection(), -2 * HOUR);
    add_many(1, 6, (struct new_call){0});
    WORK(.wanted = 5);
    int64_t claim = worked.work.claim;
    claim_and_die();
    add_many(7, 8, (struct new_call){.function = "single", .is_unique = true});
    insert_by_hand(9, "f", "{\"key\":\"k\"}");

    for (unsigned round = 0; round < 3; round++) {
        label("round %u", round);
        struct ending endings[] = {
            {&endings[1], id(1), claim, CALL_SUCCEEDED, .result = "{}"},
            {&endings[2], id(2), claim, CALL_DEAD, .message = "broken", .code = 5},
            {&endings[3], id(3), claim, CALL_RETRYING, .message = "again", .code = 5},
            {NULL, id(4), claim, .state = CALL_READY}};
        struct renewal renewal = {.id = id(5), .claim = claim};
        struct new_call joining =
            new_call(11, (struct new_call){.function = "single", .is_unique = true});
        struct new_call keyed = new_call(10, (struct new_call){.key = "k", .next = &joining});
        struct cancellation cancellation = {.id = id(7), .token = id(100)};
        schedule.call.id = id(20 + round);
        struct turn turn = {.doubtful_claim = round ? worked.work.claim : 0,
                            .endings = endings,
                            .renewals = &renewal,
                            .calls = &keyed,
                            .cancellations = &cancellation,
                            .schedules = &schedule};
        CHECK_TEXT(work_in(turn, (struct work){.wanted = 9, .reaps = true}), "3 4 6 9");
        CHECK_TEXT(worked.reaped, round ? "" : "6");
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
            CHECK_EQ(endings[i].is_refused, round > 0);
        CHECK(!renewal.is_lost);
        CHECK_TEXT(joining.joined, id(7));
        CHECK_EQ(cancellation.effect, CANCEL_LEFT_TO_OTHERS);
        CHECK_TEXT(states(1, 11), "succeeded dead running running running running ready unknown "
                                  "running blocked unknown");
        for (unsigned number = 1; number <= 10; number++) {
            CHECK_EQ(look(number).failures, number == 2 || number == 3);
            CHECK_EQ(look(number).crashes, number == 6);
        }
        /* While a firing is live, it would keep a second one out. */
        cancel(20, true);
        CHECK_TEXT(LIST(.function = "tick"), "20");
    }
    CHECK_EQ(cancel(7, false), CANCEL_LEFT_TO_OTHERS);
    CHECK_EQ(cancel(7, false), CANCEL_BEFORE_START);
}
