/* Calls with equal keys run one at a time, in order. */
#include "fixture.h"

TEST(a_key_belongs_to_an_executor_and_outranks_priority)
{
    ADD(1, .key = "k");
    ADD(2, .key = "k", .function = "g");
    ADD(3, .key = "k", .priority = 9);
    ADD(4, .key = "K");
    ADD(5, .key = "k", .executor = "mail");
    CHECK_TEXT(WORK(.wanted = 9), "1 4");
    CHECK_TEXT(work_in((struct turn){.executor = "mail"}, (struct work){.wanted = 9}), "5");
    SUCCEED(5);
    CHECK_TEXT(states(1, 3), "running blocked blocked");
    SUCCEED(1);
    CHECK_TEXT(WORK(.wanted = 9), "2");
}

TEST(a_key_is_held_through_retries_and_crashes)
{
    add_many(1, 2, (struct new_call){.key = "k"});
    WORK(.wanted = 9);
    END(1, CALL_READY);
    claim_and_die();
    CHECK_TEXT(WORK(.wanted = 9, .reaps = true), "1");
    END(1, CALL_RETRYING, .code = 5, .message = "again", .delay = HOUR);
    ADD(3, .key = "k");
    CHECK_TEXT(WORK(.wanted = 9), "");
    CHECK_TEXT(states(1, 3), "retrying blocked blocked");
    change(CHANGE_RETRY, (struct call_filter){0});
    CHECK_TEXT(WORK(.wanted = 9), "1");
}

TEST(every_way_of_ending_passes_the_key_on)
{
    add_many(1, 7, (struct new_call){.key = "k"});
    WORK(.wanted = 9);
    FAIL_FOR_GOOD(1);
    CHECK_TEXT(WORK(.wanted = 9), "2");
    END(2, CALL_CANCELLED, .code = ASYNC_ECANCELLED, .message = "stopped");
    CHECK_EQ(cancel(3, false), CANCEL_BEFORE_START);
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){.id = id(4)}), 1);
    for (int i = 0; i < MAX_CRASHES; i++) {
        claim_and_die();
        WORK(.reaps = true);
    }
    CHECK_TEXT(states(5, 7), "dead ready blocked");
}

TEST(a_blocked_call_that_ends_passes_nothing_on)
{
    add_many(1, 4, (struct new_call){.key = "k"});
    WORK();
    cancel(2, false);
    SQL("DELETE FROM @ WHERE id = '%s'", id(3));
    CHECK_EQ(change(CHANGE_PURGE, (struct call_filter){0}), 1);
    CHECK_TEXT(states(1, 4), "ready expired expired blocked");
}

TEST(changes_by_hand_pass_the_key_on)
{
    add_many(1, 8, (struct new_call){.key = "k"});
    WORK(.wanted = 1);
    SQL("DELETE FROM @ WHERE id = '%s'", id(1));
    CHECK_TEXT(states(2, 3), "ready blocked");
    SQL("UPDATE @ SET state = 'dead' WHERE id = '%s'", id(2));
    CHECK_TEXT(states(3, 4), "ready blocked");
    SQL("DELETE FROM @ WHERE id <= '%s'", id(4));
    CHECK_TEXT(states(5, 6), "ready blocked");
    SQL("UPDATE @ SET state = 'cancelled' WHERE id <= '%s'", id(6));
    CHECK_TEXT(states(5, 8), "cancelled cancelled ready blocked");
}
