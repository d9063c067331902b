/* Looking calls up, listing, counting, changing and removing them. */
#include "fixture.h"

/* Calls 1 to 9. */
static void add_one_in_each_state(void)
{
    add_many(1, 5, (struct new_call){0});
    WORK(.wanted = 5);
    SUCCEED(1);
    END(2, CALL_CANCELLED, .code = ASYNC_ECANCELLED, .message = "stopped");
    FAIL_FOR_GOOD(3);
    END(4, CALL_RETRYING, .code = 5, .message = "again", .delay = HOUR);
    add_many(6, 7, (struct new_call){.key = "k", .function = "g"});
    ADD(8, .delay = HOUR);
    WORK();
    insert_by_hand(9, "f", "{}");
    CHECK_TEXT(states(1, 9), "succeeded cancelled dead retrying running ready blocked delayed new");
}

static void note_state(void *context, size_t index, const struct call_row *call)
{
    ((char *)context)[index] = async__call_state_name(call->state)[0];
}

TEST(look_up_shows_each_id_with_its_index)
{
    ADD(1);
    ADD(2, .delay = HOUR, .executor = "mail");
    const char *const ids[] = {id(2), id(3), id(1), "it's no id", id(2), ""};
    char seen[] = "------";
    CHECK(!store()->kind->look_up(store(), ids, 6, false, note_state, seen, &reason));
    CHECK_TEXT(seen, "durudu");
    CHECK_TEXT(look(3).id, id(3));
}

TEST(without_arguments_only_a_call_that_has_ended_shows_its_outcome)
{
    add_one_in_each_state();
    CHECK(!look_up(id(1), false).arguments.bytes);
    CHECK_TEXT(look_up(id(1), false).result.bytes, "{}");
    CHECK_TEXT(look_up(id(3), false).message, "broken");
    CHECK(!look_up(id(4), false).message);
    CHECK_TEXT(look_up(id(4), true).message, "again");
}

TEST(a_missing_id_within_the_removed_range_is_expired)
{
    ADD(3);
    ADD(5);
    ADD(7);
    CHECK_TEXT(states(4, 4), "unknown");
    cancel(5, false);
    change(CHANGE_PURGE, (struct call_filter){0});
    CHECK_TEXT(states(4, 6), "unknown expired unknown");
    SQL("DELETE FROM @");
    CHECK_TEXT(states(2, 8), "unknown expired expired expired expired expired unknown");
    CHECK_EQ(look_up("00000000000000000000000000000004x", false).state, CALL_UNKNOWN);
}

TEST(only_the_executors_finished_calls_are_removed_after_keep_results)
{
    add_one_in_each_state();
    ADD(10, .executor = "mail");
    cancel(10, false);
    await_date(look(10).ended + 1);
    TURN(.keep_results = HOUR);
    CHECK_TEXT(LIST(0), "1 2 3 4 5 6 7 8 9 10");
    CHECK(!TURN(.keep_results = 1).has_more);
    CHECK_TEXT(LIST(0), "3 4 5 6 7 8 9 10");
    CHECK_TEXT(states(1, 2), "expired expired");
}

TEST(a_change_deals_with_any_number_of_calls_and_a_turn_with_so_many)
{
    enum {
        MANY = TURN_MOST_ROWS + 200
    };
    add_many(1, MANY, (struct new_call){0});
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){0}), MANY);
    CHECK_EQ(change(CHANGE_RETRY, (struct call_filter){0}), MANY);
    CHECK_TEXT(listed((struct call_filter){0}, 3), "1 2 3");
    CHECK_CONTAINS(LIST(0), " 1198 1199 1200");
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){0}), MANY);
    await_date(TURN(0).now + 1);
    CHECK(TURN(.keep_results = 1).has_more);
    CHECK_EQ(change(CHANGE_PURGE, (struct call_filter){0}), MANY - TURN_MOST_ROWS);
}

TEST(a_filter_selects_by_each_member)
{
    add_one_in_each_state();
    ADD(10, .executor = "mail");
    CHECK_TEXT(LIST(.id = id(4)), "4");
    CHECK_TEXT(LIST(.id = id(4), .function = "g"), "");
    CHECK_TEXT(LIST(.id = "' OR 1 = 1"), "");
    CHECK_TEXT(LIST(.executor = "mail"), "10");
    CHECK_TEXT(LIST(.function = "g"), "6 7");
    CHECK_TEXT(LIST(.states = 1 << CALL_DEAD | 1 << CALL_READY), "3 6 10");
    for (unsigned number = 1; number <= 9; number++)
        CHECK_EQ(strtoul(LIST(.states = 1U << look(number).state), NULL, 10), number);
    CHECK_TEXT(listed((struct call_filter){0}, 2), "1 2");
    CHECK_TEXT(LIST(.older_than = HOUR), "");
}

TEST(age_counts_from_the_end_or_else_from_the_start)
{
    add_many(1, 2, (struct new_call){0});
    int64_t start = look(2).created;
    await_date(start + 50000);
    cancel(1, false);
    int64_t ended = look(1).ended;
    await_date(ended + 1);
    const char *old = LIST(.older_than = ended - start);
    /* The cancelled call is that old too only if this test has since been held up for as long. */
    if (TURN(0).now - ended < ended - start)
        CHECK_TEXT(old, "2");
    CHECK_TEXT(LIST(.older_than = 1), "1 2");
}

struct counts {
    char order[256];
    uint64_t calls[CALL_STORED_STATES];
    int64_t oldest[CALL_STORED_STATES];
};

static void add_part(void *context, const struct call_count *count)
{
    struct counts *counts = context;
    char name[64];
    size_t used = strlen(counts->order);
    size_t length = (size_t)snprintf(name, sizeof name, "%s.%s ", count->executor, count->function);
    if (used < length || strcmp(counts->order + used - length, name) != 0)
        (void)snprintf(counts->order + used, sizeof counts->order - used, "%s", name);
    counts->calls[count->state] += count->calls;
    if (count->oldest > counts->oldest[count->state])
        counts->oldest[count->state] = count->oldest;
}

static struct counts count(struct call_filter filter)
{
    struct counts counts = {0};
    CHECK(!store()->kind->count(store(), &filter, add_part, &counts, &reason));
    return counts;
}

TEST(counts_come_in_order_and_treat_a_due_call_as_ready)
{
    add_one_in_each_state();
    ADD(10, .executor = "early", .function = "z", .key = "k");
    int64_t now = TURN(0).now;
    struct counts all = count((struct call_filter){0});
    CHECK_TEXT(all.order, "early.z jobs.f jobs.g ");
    for (enum call_state state = 0; state < CALL_STORED_STATES; state++) {
        label("%s", async__call_state_name(state));
        CHECK_EQ(all.calls[state], state == CALL_NEW ? 0 : state == CALL_READY ? 3 : 1);
        if (state == CALL_READY || state == CALL_BLOCKED)
            CHECK(all.oldest[state] >= now - look(7).created && all.oldest[state] < HOUR);
        else
            CHECK_EQ(all.oldest[state], 0);
    }
    CHECK_EQ(count((struct call_filter){.executor = "JOBS"}).calls[CALL_READY], 2);
    CHECK_TEXT(count((struct call_filter){.function = "g"}).order, "jobs.g ");
    struct counts dead = count((struct call_filter){.states = 1 << CALL_DEAD});
    CHECK(dead.calls[CALL_DEAD] == 1 && !dead.calls[CALL_SUCCEEDED] && !dead.calls[CALL_READY]);
}

TEST(retrying_starts_calls_afresh_or_makes_them_due)
{
    add_one_in_each_state();
    SQL("UPDATE @ SET crashes = 1 WHERE id = '%s'", id(3));
    CHECK_EQ(change(CHANGE_RETRY, (struct call_filter){.states = 1 << CALL_SUCCEEDED}), 0);
    CHECK_EQ(change(CHANGE_RETRY, (struct call_filter){0}), 4);
    CHECK_TEXT(LIST(0), "1 4 5 6 7 8 9 2 3");
    struct call_row call = look(3);
    CHECK(call.state == CALL_NEW && !call.failures && !call.crashes && !call.ended && !call.code);
    CHECK_EQ(look(4).failures, 1);
    CHECK_TEXT(WORK(.wanted = 9), "4 6 9 2 3 8");
}

TEST(a_retried_call_is_not_unique_and_not_asked_to_stop)
{
    add_many(1, 2, (struct new_call){.is_unique = true});
    WORK(.wanted = 1);
    cancel(1, true);
    END(1, CALL_READY);
    change(CHANGE_RETRY, (struct call_filter){.id = id(1)});
    CHECK(!look(1).cancel_requested);
    CHECK_TEXT(ADD(3, .is_unique = true).joined, "");
    CHECK_EQ(cancel(1, false), CANCEL_BEFORE_START);
}

TEST(cancelling_takes_live_calls_and_purging_the_others)
{
    add_one_in_each_state();
    add_many(10, 11, (struct new_call){.is_unique = true});
    uint64_t changed = 100;
    CHECK(
        !store()->kind->change(store(), CHANGE_PURGE, &(struct call_filter){0}, &changed, &reason));
    CHECK_EQ(changed, 103);
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){.function = "g"}), 2);
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){0}), 5);
    CHECK_TEXT(LIST(.states = 1 << CALL_CANCELLED), "4 6 7 8 9 10");
    CHECK(look(5).state == CALL_RUNNING && look(5).cancel_requested);
}
