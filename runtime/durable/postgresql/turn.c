#include "postgresql/turn.h"

#include "postgresql/insert.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* The parameters of asyncgen.turn, after those for new calls. */
enum {
    CLIENT = PG_INSERT_PARAMETERS,
    IS_REPEAT,
    IS_PREPARED,
    EXECUTOR_NAME,
    LEASE_LENGTH,
    DOUBTFUL_CLAIM,
    KEEP_RESULTS,
    ANNOUNCES,
    ENDING_IDS,
    ENDING_CLAIMS,
    ENDING_STATES,
    ENDING_RESULTS,
    ENDING_MESSAGES,
    ENDING_CODES,
    ENDING_DELAYS,
    RENEWAL_IDS,
    RENEWAL_CLAIMS,
    CANCEL_IDS,
    CANCELS_FOR_EVERYONE,
    CANCEL_TOKENS,
    SCHEDULE_FUNCTIONS,
    SCHEDULE_EXPRESSIONS,
    SCHEDULE_FIRINGS,
    SCHEDULE_IDS,
    SCHEDULE_TEXTS,
    SCHEDULE_PRIORITIES,
    THE_CLAIM,
    THE_WORKER,
    FUNCTIONS,
    ROOMS,
    MAX_CRASHES,
    LATEST_DATE,
    NEW_IDS,
    NEW_KEYS,
    NEW_PRIORITIES,
    NEEDED_IDS,
    WANTED,
    SUSPECT_CRASHES,
    TAKES_SUSPECT,
    LAST_BOOKMARK,
    PARAMETERS
};
_Static_assert(PARAMETERS == 50 && (int)PARAMETERS <= PG_MOST_PARAMETERS, "see call_turn");

static const struct pg_statement call_turn = {
    "CALL asyncgen.turn($1,$2,$3,$4,$5,$6,$7,$8,$9,$10,$11,$12,$13,$14,$15,$16,$17,$18,$19,$20,"
    "$21,$22,$23,$24,$25,$26,$27,$28,$29,$30,$31,$32,$33,$34,$35,$36,$37,$38,$39,$40,$41,$42,$43,"
    "$44,$45,$46,$47,$48,$49,$50)",
    PARAMETERS, .is_frequent = true, .commits = true};

/* The columns that it returns. */
enum {
    BOOKMARK,
    PRESENT,
    HAS_MORE,
    UNCLASSIFIED,
    DATES,
    ENDINGS,
    RENEWALS,
    JOINS,
    EFFECTS,
    REAPED,
    HOLDERS,
    CLAIMED,
    MET_SUSPECT,
    NEXT_DUE,
    NEXT_EXPIRY
};

static int64_t as_number(size_t count)
{
    return count > INT32_MAX ? INT32_MAX : (int64_t)count;
}

static void put_work(struct pg_request *request, const struct work *work)
{
    async__pg_set_number(request, THE_CLAIM, work->claim);
    async__pg_set_text(request, THE_WORKER, work->worker);
    for (size_t i = 0; i < work->function_count; i++) {
        async__pg_add_text(request, FUNCTIONS, work->functions[i].name);
        async__pg_add_number(request, ROOMS, as_number(work->functions[i].room));
    }
    if (work->reaps)
        async__pg_set_number(request, MAX_CRASHES, work->max_crashes);
    async__pg_set_number(request, LATEST_DATE, pg_duration(work->latest_date));
    for (const struct need *need = work->needs; need; need = need->next)
        async__pg_add_text(request, NEEDED_IDS, need->id);
    async__pg_set_number(request, WANTED, as_number(work->wanted));
    async__pg_set_number(request, SUSPECT_CRASHES, work->suspect_crashes);
    async__pg_set_flag(request, TAKES_SUSPECT, work->takes_suspect);
}

static void put_turn(struct pg_request *request, const struct pg_store *store,
                     const struct turn *turn)
{
    async__pg_put_calls(request, store, turn->calls);
    async__pg_set_number(request, CLIENT, store->client);
    async__pg_set_flag(request, IS_REPEAT, store->is_in_doubt);
    async__pg_set_flag(request, IS_PREPARED, false);
    async__pg_set_text(request, EXECUTOR_NAME, turn->executor);
    async__pg_set_number(request, LEASE_LENGTH, pg_duration(turn->lease));
    async__pg_set_number(request, DOUBTFUL_CLAIM, turn->doubtful_claim);
    if (turn->keep_results != STORE_NEVER)
        async__pg_set_number(request, KEEP_RESULTS, pg_duration(turn->keep_results));
    async__pg_set_flag(request, ANNOUNCES, turn->announces);
    for (const struct ending *ending = turn->endings; ending; ending = ending->next) {
        bool has_result = ending->state == CALL_SUCCEEDED;
        async__pg_add_text(request, ENDING_IDS, ending->id);
        async__pg_add_number(request, ENDING_CLAIMS, ending->claim);
        async__pg_add_text(request, ENDING_STATES, async__call_state_name(ending->state));
        async__pg_add_text(request, ENDING_RESULTS, has_result ? ending->result : NULL);
        async__pg_add_text(request, ENDING_MESSAGES, has_result ? NULL : ending->message);
        async__pg_add_number(request, ENDING_CODES, ending->code);
        async__pg_add_number(request, ENDING_DELAYS, pg_duration(ending->delay));
    }
    for (const struct renewal *renewal = turn->renewals; renewal; renewal = renewal->next) {
        async__pg_add_text(request, RENEWAL_IDS, renewal->id);
        async__pg_add_number(request, RENEWAL_CLAIMS, renewal->claim);
    }
    for (const struct cancellation *cancel = turn->cancellations; cancel; cancel = cancel->next) {
        async__pg_add_text(request, CANCEL_IDS, cancel->id);
        async__pg_add_flag(request, CANCELS_FOR_EVERYONE, cancel->for_everyone);
        async__pg_add_text(request, CANCEL_TOKENS, cancel->token);
    }
    for (const struct schedule *schedule = turn->schedules; schedule; schedule = schedule->next) {
        async__pg_add_text(request, SCHEDULE_FUNCTIONS, schedule->call.function);
        async__pg_add_text(request, SCHEDULE_EXPRESSIONS, schedule->expression);
        async__pg_add_text(request, SCHEDULE_IDS, schedule->call.id);
        async__pg_add_text(request, SCHEDULE_TEXTS, schedule->call.arguments);
        async__pg_add_number(request, SCHEDULE_PRIORITIES, schedule->call.priority);
    }
    if (turn->work)
        put_work(request, turn->work);
}

/* Reads a schedule's date, and returns its first firing after that. */
static int64_t next_firing(const struct schedule *schedule, struct pg_array *dates)
{
    struct stored_text date;
    if (!async__pg_next(dates, &date) || !date.bytes)
        return STORE_NEVER;
    return schedule->next_firing(schedule->expression, pg_duration(async__pg_date(date)));
}

/* Adds what the server could not work out for itself. */
static void prepare(struct pg_request *request, const struct turn *turn, struct pg_reply *reply)
{
    struct pg_array calls = async__pg_array(reply, UNCLASSIFIED);
    for (struct call_row call; turn->work && async__pg_next_call(&calls, &call, NULL);) {
        int64_t priority = 0;
        const char *key = turn->work->classify(turn->work->context, &call, &priority);
        async__pg_add_text(request, NEW_IDS, call.id);
        async__pg_add_text(request, NEW_KEYS, key);
        async__pg_add_number(request, NEW_PRIORITIES, priority);
    }
    struct pg_array dates = async__pg_array(reply, DATES);
    for (const struct schedule *schedule = turn->schedules; schedule; schedule = schedule->next)
        async__pg_add_number(request, SCHEDULE_FIRINGS, pg_duration(next_firing(schedule, &dates)));
    async__pg_set_flag(request, IS_PREPARED, true);
    if (reply->fault)
        request->fault = reply->fault;
}

static void read_attempts(struct turn *turn, struct pg_reply *reply)
{
    struct pg_array answers = async__pg_array(reply, ENDINGS);
    int64_t item = 0;
    for (struct ending *ending = turn->endings; ending; ending = ending->next) {
        const char *state = async__pg_answer(&answers, ++item);
        ending->is_refused = !state;
        if (state)
            ending->state = async__call_state_named(state);
    }
    answers = async__pg_array(reply, RENEWALS);
    item = 0;
    for (struct renewal *renewal = turn->renewals; renewal; renewal = renewal->next) {
        const char *is_asked_to_stop = async__pg_answer(&answers, ++item);
        renewal->is_lost = !is_asked_to_stop;
        renewal->cancel_requested = is_asked_to_stop && strcmp(is_asked_to_stop, "true") == 0;
    }
}

static void read_effects(struct cancellation *cancellations, struct pg_array answers)
{
    static const char *const effects[] = {[CANCEL_LEFT_TO_OTHERS] = "left to others",
                                          [CANCEL_ASKED_TO_STOP] = "asked to stop",
                                          [CANCEL_BETWEEN_ATTEMPTS] = "between attempts",
                                          [CANCEL_BEFORE_START] = "before start"};
    int64_t item = 0;
    for (struct cancellation *cancel = cancellations; cancel; cancel = cancel->next) {
        const char *effect = async__pg_answer(&answers, ++item);
        cancel->effect = effect ? CANCEL_BEFORE_START : CANCEL_FOUND_NO_LIVE_CALL;
        while (effect && cancel->effect && strcmp(effect, effects[cancel->effect]) != 0)
            cancel->effect--;
    }
}

static void read_work(struct work *work, int64_t now, struct pg_reply *reply)
{
    struct pg_array calls = async__pg_array(reply, REAPED);
    for (struct call_row call; work->reaped && async__pg_next_call(&calls, &call, NULL);)
        work->reaped(work->context, &call);
    struct pg_array holders = async__pg_array(reply, HOLDERS);
    int64_t item = 0;
    for (struct need *need = work->needs; need; need = need->next) {
        const char *holder = async__pg_answer(&holders, ++item);
        (void)snprintf(need->holder, sizeof need->holder, "%s", holder ? holder : "");
    }
    calls = async__pg_array(reply, CLAIMED);
    for (struct call_row call; async__pg_next_call(&calls, &call, NULL);)
        work->claimed(work->context, &call);
    work->met_suspect = async__pg_number(async__pg_column(reply, MET_SUSPECT));

    struct stored_text due = async__pg_column(reply, NEXT_DUE);
    work->next_due = due.bytes ? async__pg_date(due) : STORE_NEVER;
    struct stored_text lease = async__pg_column(reply, NEXT_EXPIRY);
    int64_t expiry = lease.bytes ? async__pg_date(lease) : STORE_NEVER;
    work->next_expiry = expiry == STORE_NEVER ? STORE_NEVER : expiry > now ? expiry - now : 0;
}

static void read_turn(struct turn *turn, struct pg_reply *reply)
{
    turn->now = async__pg_date(async__pg_column(reply, PRESENT));
    turn->has_more = async__pg_number(async__pg_column(reply, HAS_MORE));
    read_attempts(turn, reply);
    async__pg_read_joins(async__pg_array(reply, JOINS), turn->calls);
    read_effects(turn->cancellations, async__pg_array(reply, EFFECTS));
    struct pg_array dates = async__pg_array(reply, DATES);
    for (struct schedule *schedule = turn->schedules; schedule; schedule = schedule->next) {
        schedule->due = next_firing(schedule, &dates);
        schedule->call.joined[0] = '\0';
    }
    if (turn->work)
        read_work(turn->work, turn->now, reply);
}

static void put_bookmark(struct pg_request *request, struct pg_store *store)
{
    for (size_t i = 0; !store->is_bookmark_stale && i < store->bookmark_length; i++)
        async__pg_add_number(request, LAST_BOOKMARK, store->bookmark[i]);
    store->bookmark_length = 0;
    store->is_bookmark_stale = false;
}

static void read_bookmark(struct pg_store *store, struct pg_array numbers)
{
    const size_t most = sizeof store->bookmark / sizeof *store->bookmark;
    for (struct stored_text number;
         store->bookmark_length < most && async__pg_next(&numbers, &number);)
        store->bookmark[store->bookmark_length++] = async__pg_number(number);
}

enum store_status async__pg_turn(struct store *base, struct turn *turn, struct async_reason *reason)
{
    struct pg_store *store = pg_store_of(base);
    if (!store->client && getentropy(&store->client, sizeof store->client) != 0)
        return async__store_fail(STORE_UNUSABLE, reason, "getentropy: %s", strerror(errno));
    struct pg_request request = {0};
    struct pg_reply reply = {0};
    put_turn(&request, store, turn);
    put_bookmark(&request, store);
    enum store_status status = async__pg_ask(store, call_turn, &request, &reply, reason);
    if (status == STORE_OK && !async__pg_column(&reply, PRESENT).bytes && !reply.fault) {
        prepare(&request, turn, &reply);
        status = async__pg_ask(store, call_turn, &request, &reply, reason);
    }
    if (status == STORE_OK) {
        read_turn(turn, &reply);
        read_bookmark(store, async__pg_array(&reply, BOOKMARK));
        if (reply.fault)
            status = async__store_fail(STORE_IN_DOUBT, reason, "%s", reply.fault);
    }
    if (status == STORE_OK || status == STORE_IN_DOUBT)
        store->is_in_doubt = status == STORE_IN_DOUBT;
    async__pg_reply_free(&reply);
    async__pg_request_free(&request);
    return status;
}
