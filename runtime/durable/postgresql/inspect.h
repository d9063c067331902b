/* Reads and changes calls outside a turn, with the routines in sql/inspect.sql. See store_kind. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_INSPECT_H
#define ASYNCGEN_DURABLE_POSTGRESQL_INSPECT_H

#include "store/store.h"

enum store_status
async__pg_look_up(struct store *store, const char *const *ids, size_t count, bool with_arguments,
                  void (*found)(void *context, size_t index, const struct call_row *call),
                  void *context, struct async_reason *reason);
enum store_status async__pg_list(struct store *store, const struct call_filter *filter,
                                 size_t limit,
                                 void (*found)(void *context, const struct call_row *call),
                                 void *context, struct async_reason *reason);
enum store_status async__pg_count(struct store *store, const struct call_filter *filter,
                                  void (*found)(void *context, const struct call_count *count),
                                  void *context, struct async_reason *reason);
enum store_status async__pg_change(struct store *base, enum store_change change,
                                   const struct call_filter *filter, uint64_t *changed,
                                   struct async_reason *reason);

#endif
