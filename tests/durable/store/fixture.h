/*
 * Short ways to drive a store. Calls are known by number, and belong to the function "f" of the
 * executor "jobs" unless a test says otherwise. Each test starts with no tables, and what it opens
 * here is closed after it.
 */
#ifndef TESTS_DURABLE_STORE_FIXTURE_H
#define TESTS_DURABLE_STORE_FIXTURE_H

#include "check.h"
#include "harness.h"
#include "latch.h"
#include "seam.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

#define SECOND INT64_C(1000000)
#define HOUR (3600 * SECOND)

enum {
    MOST_CALLS = 4096,
    SUSPECT_CRASHES = 2,
    MAX_CRASHES = 3
};

extern struct async_reason reason;

/* Ids sort as their numbers do. */
const char *id(unsigned number);

struct store *open_store_at(const char *address, const char *executor, bool may_create);
/* The one that the functions below use, and a second like it. */
struct store *store(void);
struct store *other_store(void);
/* Closes all the stores and the connection. */
void close_all(void);

/* The program's own connection. */
void *connection(void);
/* These replace each @ with the name of the table of calls. */
bool try_sql(const char *format, ...) ASYNC_PRINTF(1, 2);
#define SQL(...) CHECK(try_sql(__VA_ARGS__))
/* Inserts a NEW call, as another program would. */
void insert_by_hand(unsigned number, const char *function, const char *arguments);

/* By default a lease is an hour long, and a `keep_results` of 0 means STORE_NEVER. */
enum store_status try_turn(struct store *on, struct turn *turn);
struct turn take_turn(struct store *on, struct turn turn);
#define TURN(...) take_turn(store(), (struct turn){__VA_ARGS__})
/* Waits until the store's clock has passed a date. */
void await_date(int64_t date);

/* Fills in the members that are NULL. */
struct new_call new_call(unsigned number, struct new_call call);
struct new_call add(struct new_call call);
#define ADD(number, ...) add(new_call(number, (struct new_call){.next = NULL, __VA_ARGS__}))
/* Inserts calls that are like `model` in one turn. */
void add_many(unsigned first, unsigned last, struct new_call model);

/* What the last WORK did. The lists are the calls' numbers with spaces between them. */
extern struct worked {
    struct turn turn;
    struct work work;
    char claimed[8 * MOST_CALLS], reaped[8 * MOST_CALLS];
    size_t classified;
} worked;
/*
 * Takes a worker's turn and returns `worked.claimed`. By default it knows "f" and "g". It gives a
 * NEW call with the arguments {"key":"K","priority":N} that key and priority.
 */
const char *work_in(struct turn turn, struct work work);
#define WORK(...) work_in((struct turn){0}, (struct work){.context = NULL, __VA_ARGS__})
/* Claims the next call with a lease that has run out by the time that this returns. */
void claim_and_die(void);

/* These use the claim that the call has, unless one is given. */
struct ending end(unsigned number, struct ending ending);
#define END(number, ...) end(number, (struct ending){.state = __VA_ARGS__})
#define SUCCEED(number) END(number, CALL_SUCCEEDED, .result = "{}")
#define FAIL_FOR_GOOD(number) END(number, CALL_DEAD, .code = 5, .message = "broken")
struct renewal renew(unsigned number, int64_t claim);
/* Returns the effect. */
int cancel(unsigned number, bool for_everyone);

/* The call's text lasts until the test ends. */
struct call_row keep_row(const struct call_row *call);
struct call_row look_up(const char *call_id, bool with_arguments);
struct call_row look(unsigned number);
/* The names of the calls' states with spaces between them, until the next call. */
const char *states(unsigned first, unsigned last);
/* Adds a call's number to a list of them. */
void append_number(void *list, const struct call_row *call);
/* The numbers of the calls that `list` shows, likewise. */
const char *listed(struct call_filter filter, size_t limit);
#define LIST(...) listed((struct call_filter){__VA_ARGS__}, SIZE_MAX)
/* How many calls `count` shows in a state. */
uint64_t counted(enum call_state state);
uint64_t change(enum store_change kind, struct call_filter filter);

/* Waits until the store has had all of this news. */
void await_news(struct store *on, unsigned wanted);

#endif
