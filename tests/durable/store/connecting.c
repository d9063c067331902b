/* Connections, formats, news and forks. */
#include "fixture.h"

#include "require.h"

#include <sys/wait.h>

static void ignore_call(void *context, const struct call_row *call)
{
    (void)context;
    (void)call;
}

static void ignore_found(void *context, size_t index, const struct call_row *call)
{
    (void)index;
    ignore_call(context, call);
}

static void ignore_count(void *context, const struct call_count *count)
{
    (void)context;
    (void)count;
}

static void check_unusable(struct store *on)
{
    const struct call_filter all = {0};
    struct new_call call = new_call(9, (struct new_call){0});
    uint64_t changed = 0;
    CHECK_EQ(on->kind->look_up(on, &call.id, 1, true, ignore_found, NULL, &reason), STORE_UNUSABLE);
    CHECK_EQ(on->kind->list(on, &all, 9, ignore_call, NULL, &reason), STORE_UNUSABLE);
    CHECK_EQ(on->kind->count(on, &all, ignore_count, NULL, &reason), STORE_UNUSABLE);
    CHECK_EQ(on->kind->change(on, CHANGE_CANCEL, &all, &changed, &reason), STORE_UNUSABLE);
    CHECK_EQ(try_turn(on, &(struct turn){.calls = &call}), STORE_UNUSABLE);
    CHECK(*reason.text && !strstr(reason.text, on->name));
}

TEST(without_may_create_a_missing_store_is_an_error_until_it_is_there)
{
    struct store *reader = open_store_at(seam_address(), NULL, false);
    check_unusable(reader);
    ADD(1);
    struct new_call call = new_call(2, (struct new_call){0});
    take_turn(reader, (struct turn){.calls = &call});
    CHECK_TEXT(LIST(0), "1 2");
}

TEST(a_newer_format_is_refused_even_by_a_store_that_is_open)
{
    ADD(1);
    seam_set_format(connection(), STORE_FORMAT + 1);
    check_unusable(store());
    check_unusable(other_store());
    CHECK_CONTAINS(reason.text, "format");
    seam_set_format(connection(), STORE_FORMAT);
    CHECK_TEXT(LIST(.states = 1 << CALL_READY), "1");
}

static char *schema_from(unsigned format)
{
    char *sql = NULL;
    size_t length;
    FILE *out = open_memstream(&sql, &length);
    store()->kind->print_schema(out, format);
    (void)fclose(out);
    return sql;
}

TEST(the_printed_schema_makes_a_store)
{
    char *all = schema_from(0), *none = schema_from(STORE_FORMAT);
    CHECK(seam_run(connection(), all));
    CHECK(!strstr(none, "CREATE TABLE"));
    free(all);
    free(none);
    struct new_call call = new_call(1, (struct new_call){0});
    take_turn(open_store_at(seam_address(), "jobs", false), (struct turn){.calls = &call});
    CHECK_TEXT(WORK(.wanted = 1), "1");
}

TEST(a_store_connects_again_after_disconnecting)
{
    store()->kind->disconnect(store());
    CHECK_EQ(store()->kind->descriptor(store()), -1);
    ADD(1);
    store()->kind->disconnect(store());
    CHECK_TEXT(WORK(.wanted = 1), "1");
    CHECK(store()->poll_interval > 0);
}

static struct store *listener(void)
{
    struct store *on = other_store();
    on->kind->disconnect(on);
    take_turn(on, (struct turn){0});
    on->kind->news(on);
    return on;
}

/* A worker that has found nothing to do is one that must be woken. */
static struct store *idle_worker(void)
{
    struct store *on = listener();
    static const struct known_function other = {"other", 1};
    struct work work = {.functions = &other,
                        .function_count = 1,
                        .claim = INT64_MAX,
                        .worker = "idle",
                        .wanted = 1};
    take_turn(on, (struct turn){.work = &work});
    on->kind->news(on);
    return on;
}

TEST(others_hear_of_work)
{
    struct store *on = idle_worker();
    ADD(1, .key = "k");
    await_news(on, NEWS_OF_WORK);
    ADD(2, .key = "k");
    WORK(.wanted = 1);
    on = idle_worker();
    END(1, CALL_READY);
    await_news(on, NEWS_OF_WORK);
    on = idle_worker();
    cancel(1, false);
    await_news(on, NEWS_OF_WORK);
    on = idle_worker();
    change(CHANGE_RETRY, (struct call_filter){0});
    await_news(on, NEWS_OF_WORK);
    on = idle_worker();
    TURN(.announces = true);
    await_news(on, NEWS_OF_WORK);
}

TEST(others_hear_of_ends_even_during_their_own_turns)
{
    ADD(1);
    WORK(.wanted = 1);
    struct store *on = listener();
    cancel(1, false);
    await_news(on, NEWS_OF_ENDS);
    on = listener();
    SUCCEED(1);
    take_turn(on, (struct turn){.announces = true});
    await_news(on, NEWS_OF_ENDS);
}

TEST(a_child_that_forgets_the_store_does_not_disturb_its_parent)
{
    ADD(1);
    pid_t child = fork();
    if (child == 0) {
        store()->kind->forget(store());
        struct new_call call = new_call(2, (struct new_call){0});
        REQUIRE(try_turn(store(), &(struct turn){.calls = &call}) == STORE_OK);
        store()->kind->disconnect(store());
        _exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    ADD(3);
    close_all();
    CHECK_TEXT(LIST(0), "1 2 3");
}

enum {
    RIVALS = 4,
    CONTESTED = 200
};

struct rival {
    pthread_t thread;
    struct store *store;
    int64_t claim;
    unsigned char claims[CONTESTED];
    bool has_failed, has_claimed;
};

static void note_claim(void *context, const struct call_row *call)
{
    struct rival *rival = context;
    rival->claims[strtoul(call->id, NULL, 16)]++;
    rival->has_claimed = true;
}

static void *compete(void *context)
{
    static const struct known_function f = {"f", 5};
    struct rival *rival = context;
    struct async_reason why;
    do {
        struct work work = {.functions = &f,
                            .function_count = 1,
                            .context = rival,
                            .claim = ++rival->claim,
                            .worker = "rival",
                            .wanted = 5,
                            .suspect_crashes = 1,
                            .claimed = note_claim};
        struct turn turn = {
            .executor = "jobs", .lease = HOUR, .work = &work, .keep_results = STORE_NEVER};
        rival->has_claimed = false;
        rival->has_failed |= rival->store->kind->begin(rival->store, &why) ||
                             rival->store->kind->turn(rival->store, &turn, &why);
    } while (rival->has_claimed);
    return NULL;
}

TEST(no_call_is_claimed_twice)
{
    struct rival rivals[RIVALS];
    add_many(0, CONTESTED - 1, (struct new_call){0});
    for (int i = 0; i < RIVALS; i++) {
        rivals[i] = (struct rival){.store = open_store_at(seam_address(), NULL, true),
                                   .claim = (i + 1) * 1000};
        pthread_create(&rivals[i].thread, NULL, compete, &rivals[i]);
    }
    unsigned claims[CONTESTED] = {0};
    for (int i = 0; i < RIVALS; i++) {
        pthread_join(rivals[i].thread, NULL);
        CHECK(!rivals[i].has_failed);
        for (size_t number = 0; number < CONTESTED; number++)
            claims[number] += rivals[i].claims[number];
    }
    for (size_t number = 0; number < CONTESTED; number++)
        CHECK_EQ(claims[number], 1);
}
