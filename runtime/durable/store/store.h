/*
 * What the durable executor and asyncgen-jobs need of a database. One thread at a time uses a
 * store, except where a function says otherwise. A store connects when it is first needed, and
 * again after a failure. It knows nothing of the runtime.
 */
#ifndef ASYNCGEN_DURABLE_STORE_STORE_H
#define ASYNCGEN_DURABLE_STORE_STORE_H

#include "store/turn.h"

#include <asyncgen/provider.h>

#include <stdio.h>

enum {
    STORE_FORMAT = 1
};

/* Except after STORE_IN_DOUBT, a failure has changed nothing. */
enum store_status {
    STORE_OK,
    STORE_BUSY,     /* another program has it locked; try again at once */
    STORE_AWAY,     /* it cannot be reached; try again after a while */
    STORE_IN_DOUBT, /* the commit may or may not have happened */
    STORE_UNUSABLE  /* waiting is unlikely to help: it is full, read-only, corrupt or too new */
};

/* Hints of what other connections have done. One may be missed, so the caller must also poll. */
enum store_news {
    NEWS_OF_WORK = 1, /* there may be a call to claim, or an earlier date to wake at */
    NEWS_OF_ENDS = 2  /* a call may have ended, or been asked to stop */
};

/* Selects calls. Each member that is NULL or 0 selects them all. */
struct call_filter {
    const char *id, *executor, *function;
    unsigned states;    /* a bit for each */
    int64_t older_than; /* since it ended, or if it is live, since it was made */
};

enum store_change {
    CHANGE_RETRY,  /* DEAD and CANCELLED calls start again as NEW, at the end, with nothing counted
                      and not unique; RETRYING and DELAYED ones become due */
    CHANGE_CANCEL, /* live calls, as by a cancellation for everyone */
    CHANGE_PURGE   /* removes calls that are not live */
};

/* The states of the calls that a change affects, among those that a filter's `states` selects. */
static inline unsigned states_to_change(enum store_change change, unsigned selected)
{
    static const unsigned affected[] = {[CHANGE_RETRY] = 1 << CALL_DEAD | 1 << CALL_CANCELLED |
                                                         1 << CALL_RETRYING | 1 << CALL_DELAYED,
                                        [CHANGE_CANCEL] = LIVE_STATES,
                                        [CHANGE_PURGE] = ENDED_STATES};
    return selected ? selected & affected[change] : affected[change];
}

/* The calls of one executor and function that are in one state. */
struct call_count {
    const char *executor, *function;
    enum call_state state; /* a NEW or DELAYED call counts as READY if it is due, else as DELAYED */
    uint64_t calls;
    int64_t oldest; /* for READY and BLOCKED, the longest that one has been due; otherwise 0 */
};

struct store_options {
    const char *executor; /* the executor to get news about, or NULL for no news */
    bool may_create;      /* whether it may create or migrate the file and the tables */
    int64_t patience;     /* how long a server may stay silent before it counts as away */
};

struct store {
    const struct store_kind *kind;
    const char *name; /* for messages: the full path, or the server and database with no password */
    int64_t poll_interval; /* how often to look without any news; it may change on connecting */
    /* It starts as in the options. Any thread may change it, for the waits that begin later. */
    _Atomic int64_t patience;
};

/* A failure's reason does not repeat the store's name. */
struct store_kind {
    const char *name; /* as in struct async_connection */
    /*
     * Makes a store without touching any file or server. A relative path is made absolute now.
     * Returns NULL, with a reason, on failure.
     */
    struct store *(*make)(const char *address, struct store_options options,
                          struct async_reason *reason);
    void (*free)(struct store *store);
    void (*disconnect)(struct store *store);
    /*
     * In the child of a fork, where another thread may have been using the store: makes it
     * disconnected without disturbing the parent's connection.
     */
    void (*forget)(struct store *store);

    /* Connects, and waits in line for the right to write. After STORE_OK, `turn` must follow. */
    enum store_status (*begin)(struct store *store, struct async_reason *reason);
    /* Commits and syncs, and tells other connections of what they may be waiting for. */
    enum store_status (*turn)(struct store *store, struct turn *turn, struct async_reason *reason);

    /*
     * Calls `found` for each id, with its index in `ids`. Unless `with_arguments` is set, the
     * arguments are left out, and so are the result and message of a live call. A missing call has
     * only its id and its state.
     */
    enum store_status (*look_up)(struct store *store, const char *const *ids, size_t count,
                                 bool with_arguments,
                                 void (*found)(void *context, size_t index,
                                               const struct call_row *call),
                                 void *context, struct async_reason *reason);
    /* Calls `found` for at most `limit` calls, in order of position. It uses bounded memory. */
    enum store_status (*list)(struct store *store, const struct call_filter *filter, size_t limit,
                              void (*found)(void *context, const struct call_row *call),
                              void *context, struct async_reason *reason);
    /*
     * In order of executor and function. One state may be shown in several parts, and the parts may
     * spell the executor in different cases.
     */
    enum store_status (*count)(struct store *store, const struct call_filter *filter,
                               void (*found)(void *context, const struct call_count *count),
                               void *context, struct async_reason *reason);
    /* Adds to `*changed` as it goes, in transactions short enough not to hold up the workers. */
    enum store_status (*change)(struct store *store, enum store_change change,
                                const struct call_filter *filter, uint64_t *changed,
                                struct async_reason *reason);

    /* Polls readable when there may be news; or -1. It may change with any other function here. */
    int (*descriptor)(struct store *store);
    /*
     * Returns the enum store_news bits that have come since it was last called, including those
     * that came during other functions. It does not wait.
     */
    unsigned (*news)(struct store *store);

    /*
     * Inserts calls in the transaction that is open on a connection of the program's, which must be
     * to this store. Any thread may call this at any time. Everything but STORE_OK means roll back.
     */
    enum store_status (*write)(const struct store *store, void *connection, struct new_call *calls,
                               struct async_reason *reason);

    /* Prints the SQL that migrates from format `from` to STORE_FORMAT. Format 0 is no tables. */
    void (*print_schema)(FILE *out, unsigned from);
};

extern const struct store_kind async__sqlite_store, async__postgresql_store;

/* Whether the address is a file's path or a PostgreSQL URL, and not some other provider's URL. */
bool async__store_accepts(const char *address);
/* Makes a store of the kind that the address calls for. */
struct store *async__store_make(const char *address, struct store_options options,
                                struct async_reason *reason);

/* Writes a reason, for a function that is about to return `status`. */
enum store_status async__store_fail(enum store_status status, struct async_reason *reason,
                                    const char *format, ...) ASYNC_PRINTF(3, 4);

#endif
