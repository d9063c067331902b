#include "postgresql/inspect.h"

#include "postgresql/session.h"

enum {
    PAGE = 1000,         /* the most calls that one statement reads */
    MOST_BUSY_TRIES = 40 /* for one page of a change */
};

/* The first parameters of the routines that take a filter. */
enum {
    KNOWN_FORMAT,
    THE_ID,
    THE_EXECUTOR,
    THE_FUNCTION,
    STATES,
    OLDER_THAN,
    FILTER_PARAMETERS
};

static void put_filter(struct pg_request *request, const struct call_filter *filter)
{
    async__pg_set_number(request, KNOWN_FORMAT, STORE_FORMAT);
    async__pg_set_text(request, THE_ID, filter->id);
    async__pg_set_text(request, THE_EXECUTOR, filter->executor);
    async__pg_set_text(request, THE_FUNCTION, filter->function);
    async__pg_set_number(request, STATES, filter->states);
    async__pg_set_number(request, OLDER_THAN, pg_duration(filter->older_than));
}

/* Frees both, and returns the status unless the reply could not be read. */
static enum store_status finish(enum store_status status, struct pg_request *request,
                                struct pg_reply *reply, struct async_reason *reason)
{
    if (status == STORE_OK && reply->fault)
        status = async__store_fail(STORE_UNUSABLE, reason, "%s", reply->fault);
    async__pg_reply_free(reply);
    async__pg_request_free(request);
    return status;
}

enum store_status
async__pg_look_up(struct store *store, const char *const *ids, size_t count, bool with_arguments,
                  void (*found)(void *context, size_t index, const struct call_row *call),
                  void *context, struct async_reason *reason)
{
    enum {
        IDS = KNOWN_FORMAT + 1,
        WITH_ARGUMENTS,
        PARAMETERS
    };
    static const struct pg_statement query = {"SELECT asyncgen.look_up($1,$2,$3)",
                                              .parameter_count = PARAMETERS};
    enum store_status status = async__pg_connect(pg_store_of(store), reason);
    for (size_t done = 0; status == STORE_OK && done < count;) {
        struct pg_request request = {0};
        struct pg_reply reply = {0};
        async__pg_set_number(&request, KNOWN_FORMAT, STORE_FORMAT);
        for (size_t i = done; i < count && i < done + PAGE; i++)
            async__pg_add_text(&request, IDS, async__is_call_id(ids[i]) ? ids[i] : NULL);
        async__pg_set_flag(&request, WITH_ARGUMENTS, with_arguments);
        status = async__pg_ask(pg_store_of(store), query, &request, &reply, reason);
        struct pg_array calls = async__pg_array(&reply, 0);
        for (struct call_row call; done < count && async__pg_next_call(&calls, &call, NULL);) {
            call.id = ids[done];
            found(context, done++, &call);
        }
        status = finish(status, &request, &reply, reason);
    }
    return status;
}

enum store_status async__pg_list(struct store *store, const struct call_filter *filter,
                                 size_t limit,
                                 void (*found)(void *context, const struct call_row *call),
                                 void *context, struct async_reason *reason)
{
    enum {
        START = FILTER_PARAMETERS,
        MOST,
        PARAMETERS
    };
    static const struct pg_statement query = {"SELECT asyncgen.list($1,$2,$3,$4,$5,$6,$7,$8)",
                                              .parameter_count = PARAMETERS};
    struct pg_request request = {0};
    struct pg_reply reply = {0};
    put_filter(&request, filter);
    async__pg_set_number(&request, START, INT64_MIN);
    enum store_status status;
    for (;;) {
        async__pg_set_number(&request, MOST, limit < PAGE ? (int64_t)limit : PAGE);
        status = async__pg_ask(pg_store_of(store), query, &request, &reply, reason);
        struct pg_array calls = async__pg_array(&reply, 0);
        int64_t last = INT64_MAX;
        for (struct call_row call; limit && async__pg_next_call(&calls, &call, &last); limit--)
            found(context, &call);
        if (status != STORE_OK || reply.fault || !limit || last == INT64_MAX)
            break;
        async__pg_set_number(&request, START, last + 1);
    }
    return finish(status, &request, &reply, reason);
}

enum store_status async__pg_count(struct store *store, const struct call_filter *filter,
                                  void (*found)(void *context, const struct call_count *count),
                                  void *context, struct async_reason *reason)
{
    /* The fields of asyncgen.tally. */
    enum {
        EXECUTOR,
        FUNCTION,
        STATE,
        CALLS,
        SINCE,
        PRESENT,
        FIELDS
    };
    static const struct pg_statement query = {"SELECT asyncgen.count($1,$2,$3,$4,$5,$6)",
                                              .parameter_count = FILTER_PARAMETERS};
    struct pg_request request = {0};
    struct pg_reply reply = {0};
    put_filter(&request, filter);
    enum store_status status = async__pg_ask(pg_store_of(store), query, &request, &reply, reason);
    struct pg_array tallies = async__pg_array(&reply, 0);
    for (struct stored_text fields[FIELDS]; async__pg_next_record(&tallies, fields, FIELDS);) {
        int64_t age = async__pg_date(fields[PRESENT]) - async__pg_date(fields[SINCE]);
        found(context, &(struct call_count){.executor = fields[EXECUTOR].bytes,
                                            .function = fields[FUNCTION].bytes,
                                            .state = async__call_state_named(fields[STATE].bytes),
                                            .calls = (uint64_t)async__pg_number(fields[CALLS]),
                                            .oldest = fields[SINCE].bytes && age > 0 ? age : 0});
    }
    return finish(status, &request, &reply, reason);
}

enum store_status async__pg_change(struct store *base, enum store_change change,
                                   const struct call_filter *filter, uint64_t *changed,
                                   struct async_reason *reason)
{
    enum {
        PATIENCE = FILTER_PARAMETERS,
        VERB,
        START,
        LAST,
        BEGAN,
        PARAMETERS
    };
    enum {
        START_COLUMN,
        LAST_COLUMN,
        BEGAN_COLUMN,
        CHANGED_COLUMN
    };
    static const struct pg_statement call = {
        "CALL asyncgen.change($1,$2,$3,$4,$5,$6,$7,$8,$9,$10,$11)", PARAMETERS, .commits = true};
    static const char *const verbs[] = {
        [CHANGE_RETRY] = "retry", [CHANGE_CANCEL] = "cancel", [CHANGE_PURGE] = "purge"};
    struct pg_store *store = pg_store_of(base);
    unsigned states = states_to_change(change, filter->states);
    if (!states)
        return async__pg_connect(store, reason);
    struct pg_request request = {0};
    struct pg_reply reply = {0};
    put_filter(&request, filter);
    async__pg_set_number(&request, STATES, states);
    store->is_bookmark_stale = true;
    async__pg_set_number(&request, PATIENCE, pg_duration(store->base.patience));
    async__pg_set_text(&request, VERB, verbs[change]);
    async__pg_set_number(&request, START, INT64_MIN);
    enum store_status status;
    for (unsigned tries = 1;; tries++) {
        /* A change gives way to the workers, and must not have to start again when it has. */
        status = async__pg_ask(store, call, &request, &reply, reason);
        if (status == STORE_BUSY && tries < MOST_BUSY_TRIES)
            continue;
        if (status != STORE_OK)
            break;
        tries = 0;
        *changed += (uint64_t)async__pg_number(async__pg_column(&reply, CHANGED_COLUMN));
        if (!async__pg_column(&reply, START_COLUMN).bytes)
            break;
        /* All three have eight bytes, and go back as they came. */
        for (int i = START_COLUMN; i <= BEGAN_COLUMN; i++)
            async__pg_set_number(&request, START + i,
                                 async__pg_number(async__pg_column(&reply, i)));
    }
    return finish(status, &request, &reply, reason);
}
