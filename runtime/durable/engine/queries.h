/*
 * The requests that only read the store. Each begins with a struct request, whose `query` is the
 * matching function below.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_QUERIES_H
#define ASYNCGEN_DURABLE_ENGINE_QUERIES_H

#include "engine/request.h"

struct find_query {
    struct request request;
    async_remote *remote;
};

struct state_query {
    struct request request;
    const char *id;
    enum async_call_state *state;
};

struct count_query {
    struct request request;
    struct async_store_stats *stats;
};

enum store_status async__query_find(struct engine *engine, struct request *request,
                                    struct async_reason *failure);
enum store_status async__query_state(struct engine *engine, struct request *request,
                                     struct async_reason *failure);
enum store_status async__query_count(struct engine *engine, struct request *request,
                                     struct async_reason *failure);

#endif
