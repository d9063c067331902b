/* Endings, leases and cancellations. */
#include "fixture.h"

static void start(unsigned count)
{
    add_many(1, count, (struct new_call){0});
    WORK(.wanted = count);
}

TEST(a_retry_counts_a_failure_and_success_clears_it)
{
    start(1);
    CHECK(!END(1, CALL_RETRYING, .code = 5, .message = "it's down", .delay = 1).is_refused);
    struct call_row call = look(1);
    CHECK(call.state == CALL_RETRYING && call.failures == 1 && call.code == 5);
    CHECK(call.due && !call.ended && !call.claim);
    CHECK_TEXT(call.message, "it's down");
    CHECK_TEXT(call.worker, "tester");
    ADD(2);
    await_date(call.due);
    CHECK_TEXT(WORK(.wanted = 1), "1");
    CHECK_EQ(END(1, CALL_SUCCEEDED, .result = "{\"value\":1}").state, CALL_SUCCEEDED);
    call = look(1);
    CHECK(call.state == CALL_SUCCEEDED && !call.code && !call.message && !call.claim);
    CHECK(call.ended >= call.created);
    CHECK_TEXT(call.result.bytes, "{\"value\":1}");
}

TEST(each_of_many_endings_in_a_turn_has_its_own_result)
{
    enum {
        MANY = 40
    };
    struct ending endings[MANY + 1];
    start(MANY);
    for (unsigned i = 0; i <= MANY; i++)
        endings[i] = (struct ending){.next = i < MANY ? &endings[i + 1] : NULL,
                                     .id = id(MANY - i),
                                     .claim = worked.work.claim,
                                     .state = CALL_SUCCEEDED,
                                     .result = id(MANY - i)};
    TURN(.endings = endings);
    CHECK(endings[MANY].is_refused);
    for (unsigned number = 1; number <= MANY; number++) {
        CHECK(!endings[MANY - number].is_refused);
        CHECK_TEXT(look(number).result.bytes, id(number));
    }
}

TEST(a_retry_waits_for_its_date)
{
    start(1);
    END(1, CALL_RETRYING, .code = 5, .message = "again", .delay = HOUR);
    CHECK_TEXT(WORK(.wanted = 1), "");
    CHECK_EQ(worked.work.next_due, look(1).due);
    CHECK(llabs(look(1).due - worked.turn.now - HOUR) < 60 * SECOND);
}

TEST(only_dead_and_retrying_count_a_failure)
{
    start(3);
    CHECK_EQ(FAIL_FOR_GOOD(1).state, CALL_DEAD);
    CHECK_EQ(END(2, CALL_CANCELLED, .code = 6, .message = "stopped").state, CALL_CANCELLED);
    CHECK_EQ(END(3, CALL_READY).state, CALL_READY);
    CHECK_TEXT(states(1, 3), "dead cancelled ready");
    CHECK(look(1).failures == 1 && look(1).code == 5 && look(1).ended);
    CHECK(look(2).failures == 0 && look(2).code == 6 && look(2).ended);
    CHECK(!look(3).failures && !look(3).crashes && !look(3).code && !look(3).ended);
    CHECK_TEXT(look(1).message, "broken");
    CHECK_TEXT(look(2).message, "stopped");
}

TEST(an_ending_is_refused_without_the_claim)
{
    start(1);
    int64_t old = look(1).claim;
    END(1, CALL_READY);
    CHECK(END(1, CALL_SUCCEEDED, .result = "{}", .claim = old).is_refused);
    WORK(.wanted = 1);
    CHECK(END(1, CALL_SUCCEEDED, .result = "{}", .claim = old).is_refused);
    CHECK(END(1, CALL_DEAD, .code = 5, .message = "late", .claim = old).is_refused);
    CHECK(END(2, CALL_READY, .claim = look(1).claim).is_refused);
    CHECK(renew(1, old).is_lost);
    CHECK(look(1).state == CALL_RUNNING && !look(1).failures);
}

TEST(a_claim_does_not_pass_to_a_call_that_takes_a_deleted_ones_place)
{
    start(1);
    int64_t old = look(1).claim;
    SQL("DELETE FROM @");
    ADD(2);
    WORK(.wanted = 1);
    CHECK(END(1, CALL_SUCCEEDED, .result = "{}", .claim = old).is_refused);
    CHECK(renew(1, look(2).claim).is_lost);
    CHECK_TEXT(states(2, 2), "running");
}

TEST(a_call_that_was_asked_to_stop_succeeds_or_is_cancelled)
{
    start(5);
    for (unsigned number = 1; number <= 5; number++)
        CHECK_EQ(cancel(number, false), CANCEL_ASKED_TO_STOP);
    CHECK(look(1).state == CALL_RUNNING && look(1).cancel_requested);
    CHECK_EQ(SUCCEED(1).state, CALL_SUCCEEDED);
    CHECK_EQ(FAIL_FOR_GOOD(2).state, CALL_CANCELLED);
    CHECK_EQ(END(3, CALL_RETRYING, .code = 6, .message = "again").state, CALL_CANCELLED);
    CHECK_EQ(END(4, CALL_READY).state, CALL_CANCELLED);
    CHECK_EQ(END(5, CALL_CANCELLED, .code = ASYNC_ECANCELLED).state, CALL_CANCELLED);
    CHECK_TEXT(states(1, 5), "succeeded cancelled cancelled cancelled cancelled");
    CHECK(look(2).code == 5 && look(3).code == 6 && look(3).ended);
    CHECK(look(4).code == ASYNC_ECANCELLED && look(5).code == ASYNC_ECANCELLED);
}

TEST(a_doubtful_claim_is_given_back)
{
    start(3);
    int64_t doubtful = worked.work.claim;
    ADD(4);
    WORK(.wanted = 1);
    cancel(3, false);
    TURN(.doubtful_claim = doubtful);
    CHECK_TEXT(states(1, 4), "ready ready cancelled running");
    CHECK(!look(1).crashes && !look(1).failures);
}

TEST(a_renewal_revives_a_lease_and_reports_a_cancel)
{
    ADD(1);
    claim_and_die();
    struct renewal renewal = renew(1, 0);
    CHECK(!renewal.is_lost && !renewal.cancel_requested);
    WORK(.reaps = true);
    CHECK_TEXT(worked.reaped, "");
    CHECK(worked.work.next_expiry > HOUR / 2 && worked.work.next_expiry <= HOUR);
    cancel(1, false);
    renewal = renew(1, 0);
    CHECK(!renewal.is_lost && renewal.cancel_requested);
}

static struct call_row reaped;

static void keep_reaped(void *context, const struct call_row *call)
{
    (void)context;
    reaped = keep_row(call);
}

TEST(a_lease_that_runs_out_counts_a_crash_until_the_call_is_dead)
{
    ADD(1);
    for (unsigned crashes = 1; crashes <= MAX_CRASHES; crashes++) {
        claim_and_die();
        WORK();
        work_in((struct turn){.executor = "mail"}, (struct work){.reaps = true});
        CHECK_EQ(look(1).state, CALL_RUNNING);
        WORK(.reaps = true, .reaped = keep_reaped);
        CHECK_EQ(worked.work.next_expiry, STORE_NEVER);
        CHECK_EQ(reaped.state, crashes < MAX_CRASHES ? CALL_READY : CALL_DEAD);
        CHECK(reaped.crashes == crashes && !reaped.failures && !reaped.arguments.bytes);
        CHECK_TEXT(reaped.worker, "tester");
    }
    CHECK(look(1).state == CALL_DEAD && look(1).code == ASYNC_ECRASHED && look(1).ended);
}

TEST(a_reaped_call_that_was_asked_to_stop_is_cancelled)
{
    ADD(1);
    claim_and_die();
    cancel(1, false);
    WORK(.reaps = true);
    CHECK(look(1).state == CALL_CANCELLED && look(1).code == ASYNC_ECANCELLED);
    CHECK_EQ(look(1).crashes, 1);
}

TEST(a_turn_reaps_only_so_many_calls)
{
    add_many(1, TURN_MOST_ROWS + 1, (struct new_call){0});
    work_in((struct turn){.lease = 1}, (struct work){.wanted = MOST_CALLS});
    await_date(TURN(0).now + 2);
    WORK(.reaps = true);
    CHECK(worked.turn.has_more);
    CHECK_EQ(counted(CALL_RUNNING), 1);
    WORK(.reaps = true);
    CHECK(!worked.turn.has_more);
    CHECK_EQ(counted(CALL_READY), TURN_MOST_ROWS + 1);
}

TEST(a_cancel_says_how_far_the_call_had_got)
{
    add_many(1, 2, (struct new_call){0});
    WORK(.wanted = 1);
    END(1, CALL_RETRYING, .code = 5, .message = "again", .delay = HOUR);
    claim_and_die();
    WORK(.reaps = true);
    ADD(3);
    ADD(4, .delay = HOUR);
    insert_by_hand(5, "f", "{}");
    for (unsigned number = 1; number <= 5; number++) {
        CHECK_EQ(cancel(number, false),
                 number <= 2 ? CANCEL_BETWEEN_ATTEMPTS : CANCEL_BEFORE_START);
        struct call_row call = look(number);
        CHECK(call.state == CALL_CANCELLED && call.code == ASYNC_ECANCELLED && call.ended);
    }
    CHECK_EQ(cancel(1, true), CANCEL_FOUND_NO_LIVE_CALL);
    CHECK_EQ(cancel(6, true), CANCEL_FOUND_NO_LIVE_CALL);
}

TEST(a_call_with_several_callers_only_loses_one)
{
    add_many(1, 3, (struct new_call){.is_unique = true});
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
    WORK(.wanted = 1);
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
    CHECK(!look(1).cancel_requested);
    CHECK_EQ(cancel(1, false), CANCEL_ASKED_TO_STOP);
    add_many(4, 6, (struct new_call){.is_unique = true});
    CHECK_EQ(cancel(4, true), CANCEL_BEFORE_START);
}
