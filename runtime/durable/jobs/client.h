/*
 * The command's use of a store. Each function tries again while the store is busy, for as long as
 * --wait allows. If the store fails, it reports that, sets `has_failed` and returns false.
 */
#ifndef ASYNCGEN_DURABLE_JOBS_CLIENT_H
#define ASYNCGEN_DURABLE_JOBS_CLIENT_H

#include "store/store.h"

struct client {
    struct store *store;
    int64_t wait;
    bool has_failed;
};

typedef void call_visitor(void *context, const struct call_row *call);
typedef void count_visitor(void *context, const struct call_count *count);

/* It never creates or migrates a store. Close it only after a success. */
bool client_open(struct client *client, const char *address, int64_t wait);
void client_close(struct client *client);

/* Shows `visit` the call with its arguments. If there is none, it says why and returns false. */
bool client_look_up(struct client *client, const char *id, call_visitor *visit, void *context);
bool client_list(struct client *client, const struct call_filter *filter, size_t limit,
                 call_visitor *visit, void *context);
bool client_count(struct client *client, const struct call_filter *filter, count_visitor *visit,
                  void *context);
/* Adds to `*changed`, also if it fails part of the way. If it stalls, the process exits. */
bool client_change(struct client *client, enum store_change change,
                   const struct call_filter *filter, uint64_t *changed);

#endif
