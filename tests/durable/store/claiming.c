/* Which calls a worker gets, and in what order. */
#include "fixture.h"

TEST(calls_are_claimed_by_priority_and_then_by_position)
{
    ADD(6, .function = "g");
    ADD(5, .priority = INT64_MIN);
    ADD(4);
    ADD(3, .function = "g", .priority = INT64_MAX);
    ADD(2, .priority = 1);
    ADD(1, .function = "g");
    CHECK_TEXT(WORK(.wanted = 0), "");
    CHECK_TEXT(WORK(.wanted = 4), "3 2 6 4");
    CHECK_TEXT(WORK(.wanted = 4), "1 5");
    CHECK_TEXT(WORK(.wanted = 4), "");
}

static struct call_row shown;

static void show(void *context, const struct call_row *call)
{
    (void)context;
    shown = keep_row(call);
}

TEST(a_claimed_call_is_shown_with_its_arguments_and_its_claim)
{
    ADD(1, .arguments = "{\"n\":1}", .key = "k", .priority = 7);
    WORK(.wanted = 1, .claimed = show);
    const struct call_row rows[] = {shown, look(1)};
    for (size_t i = 0; i < 2; i++) {
        CHECK_EQ(rows[i].state, CALL_RUNNING);
        CHECK_EQ(rows[i].claim, worked.work.claim);
        CHECK_EQ(rows[i].priority, 7);
        CHECK_TEXT(rows[i].worker, "tester");
        CHECK_TEXT(rows[i].key, "k");
        CHECK_TEXT(rows[i].arguments.bytes, "{\"n\":1}");
    }
}

TEST(only_known_functions_with_room_are_claimed)
{
    add_many(1, 2, (struct new_call){.function = "stranger"});
    add_many(3, 4, (struct new_call){.function = "full"});
    add_many(5, 7, (struct new_call){.function = "f"});
    add_many(8, 9, (struct new_call){.function = "g"});
    const struct known_function functions[] = {{"g", 9}, {"full", 0}, {"f", 2}};
    CHECK_TEXT(WORK(.wanted = 9, .functions = functions, .function_count = 3), "5 6 8 9");
    CHECK_TEXT(WORK(.wanted = 9, .functions = functions, .function_count = 0), "");
}

TEST(a_delayed_call_waits_and_then_moves_to_the_end)
{
    WORK();
    CHECK_EQ(worked.work.next_due, STORE_NEVER);
    ADD(1, .delay = 2 * HOUR);
    ADD(2, .delay = HOUR, .function = "stranger");
    ADD(3, .delay = 1);
    ADD(4);
    ADD(5, .delay = SECOND, .executor = "mail");
    await_date(look(3).due);
    CHECK_TEXT(WORK(.wanted = 9), "4 3");
    CHECK_EQ(worked.work.next_due, look(2).due);
    CHECK(!worked.turn.has_more);
}

TEST(calls_with_no_delay_are_lined_up_first_and_then_the_others_by_date)
{
    struct new_call calls[] = {new_call(1, (struct new_call){.key = "k", .delay = 20000}),
                               new_call(2, (struct new_call){.key = "k", .delay = 1}),
                               new_call(3, (struct new_call){.key = "k"})};
    calls[0].next = &calls[1];
    calls[1].next = &calls[2];
    TURN(.calls = calls);
    await_date(look(1).due);
    CHECK_TEXT(WORK(.wanted = 9), "3");
    SUCCEED(3);
    CHECK_TEXT(states(1, 2), "blocked ready");
}

TEST(due_calls_of_any_function_become_ready)
{
    ADD(1, .function = "stranger", .key = "k");
    ADD(2, .function = "stranger", .delay = 1);
    await_date(look(2).due);
    WORK();
    CHECK_TEXT(states(1, 2), "ready ready");
}

TEST(new_calls_of_known_functions_get_their_key_and_priority)
{
    TURN(0);
    insert_by_hand(1, "stranger", "{\"key\":\"k\"}");
    insert_by_hand(2, "f", "{\"key\":\"k\"}");
    insert_by_hand(3, "g", "{\"key\":\"k\",\"priority\":9}");
    insert_by_hand(4, "g", "{\"priority\":5}");
    ADD(5, .key = "k");
    CHECK_TEXT(WORK(.wanted = 9), "4 2");
    CHECK_EQ(worked.classified, 3);
    CHECK_TEXT(states(1, 5), "new running blocked running blocked");
    CHECK_EQ(look(3).priority, 9);
    CHECK(!look(4).key);
}

TEST(no_call_overtakes_a_new_one_however_many_there_are)
{
    enum {
        LAST_NEW = TURN_MOST_ROWS + 1
    };
    add_many(1, LAST_NEW, (struct new_call){0});
    SQL("UPDATE @ SET state = 'new'");
    SQL("UPDATE @ SET arguments = '{\"key\":\"k\"}' WHERE id = '%s'", id(LAST_NEW));
    SQL("UPDATE @ SET key = NULL, function = 'g' WHERE id < '%s'", id(500));
    ADD(LAST_NEW + 1, .key = "k");
    ADD(LAST_NEW + 2, .key = "k", .delay = 1);
    await_date(look(LAST_NEW + 2).due);
    WORK();
    CHECK_EQ(worked.classified, TURN_MOST_ROWS);
    CHECK(worked.turn.has_more);
    CHECK_TEXT(states(LAST_NEW, LAST_NEW + 2), "new delayed delayed");
    while (worked.turn.has_more)
        WORK();
    CHECK_TEXT(states(LAST_NEW, LAST_NEW + 2), "ready blocked blocked");
}

TEST(a_turn_lines_up_only_so_many_calls)
{
    add_many(1, TURN_MOST_ROWS + 5, (struct new_call){.key = "k"});
    WORK();
    CHECK(worked.turn.has_more);
    CHECK(worked.work.next_due <= worked.turn.now);
    CHECK_EQ(counted(CALL_BLOCKED), TURN_MOST_ROWS - 1);
    WORK();
    CHECK(!worked.turn.has_more);
    CHECK_EQ(counted(CALL_BLOCKED), TURN_MOST_ROWS + 4);
}

TEST(claiming_stops_at_a_suspect_which_is_taken_only_alone)
{
    add_many(1, 4, (struct new_call){0});
    SQL("UPDATE @ SET crashes = %d WHERE id = '%s'", SUSPECT_CRASHES - 1, id(1));
    SQL("UPDATE @ SET crashes = %d WHERE id = '%s'", SUSPECT_CRASHES, id(2));
    CHECK_TEXT(WORK(.wanted = 9, .takes_suspect = true), "1");
    CHECK(worked.work.met_suspect);
    CHECK_TEXT(WORK(.wanted = 9), "");
    CHECK(worked.work.met_suspect);
    CHECK_TEXT(WORK(.wanted = 9, .takes_suspect = true), "2");
    CHECK_TEXT(WORK(.wanted = 9, .takes_suspect = true), "3 4");
    CHECK(!worked.work.met_suspect);
}

static const char *needing(struct need *need, unsigned number)
{
    static const struct known_function no_room = {"f", 0};
    *need = (struct need){.id = id(number), .holder = "unset"};
    return WORK(.needs = need, .functions = &no_room, .function_count = 1);
}

TEST(a_needed_call_is_claimed_whatever_the_room)
{
    struct need need;
    add_many(1, 3, (struct new_call){0});
    CHECK_TEXT(needing(&need, 2), "2");
    CHECK_TEXT(need.holder, id(2));
    CHECK_TEXT(needing(&need, 2), "");
    CHECK_TEXT(need.holder, id(2));
    need = (struct need){.id = id(3)};
    CHECK_TEXT(WORK(.needs = &need, .wanted = 1), "3 1");
}

TEST(the_holder_stands_for_a_blocked_call_that_is_needed)
{
    struct need need;
    add_many(1, 3, (struct new_call){.key = "k"});
    CHECK_TEXT(needing(&need, 3), "1");
    CHECK_TEXT(need.holder, id(1));
}

TEST(a_needed_call_that_cannot_run_here_is_left)
{
    struct need need;
    ADD(1, .function = "stranger");
    ADD(2, .delay = HOUR);
    ADD(3);
    cancel(3, false);
    for (unsigned number = 1; number <= 4; number++) {
        CHECK_TEXT(needing(&need, number), "");
        CHECK_TEXT(need.holder, number <= 2 ? id(number) : "");
    }
}

TEST(each_step_sees_what_those_before_it_did)
{
    ADD(1, .key = "k");
    ADD(2, .key = "k");
    WORK(.wanted = 9);
    struct ending ending = {
        .id = id(1), .claim = worked.work.claim, .state = CALL_SUCCEEDED, .result = "{}"};
    struct renewal renewal = {.id = id(1), .claim = worked.work.claim};
    struct new_call kept = new_call(4, (struct new_call){0});
    struct new_call dropped = new_call(3, (struct new_call){.next = &kept});
    struct cancellation cancellation = {.id = id(3)};
    CHECK_TEXT(work_in((struct turn){.endings = &ending,
                                     .renewals = &renewal,
                                     .calls = &dropped,
                                     .cancellations = &cancellation},
                       (struct work){.wanted = 9}),
               "2 4");
    CHECK(!ending.is_refused && renewal.is_lost);
    CHECK_EQ(cancellation.effect, CANCEL_BEFORE_START);
}
