/* The members of struct store_kind that have files of their own. store/store.h specifies them. */
#ifndef ASYNCGEN_DURABLE_SQLITE_OPERATIONS_H
#define ASYNCGEN_DURABLE_SQLITE_OPERATIONS_H

#include "store/store.h"

/* inspect.c */
enum store_status async__sqlite_look_up(struct store *store, const char *const *ids, size_t count,
                                        bool with_arguments,
                                        void (*found)(void *context, size_t index,
                                                      const struct call_row *call),
                                        void *context, struct async_reason *reason);
enum store_status async__sqlite_list(struct store *store, const struct call_filter *filter,
                                     size_t limit,
                                     void (*found)(void *context, const struct call_row *call),
                                     void *context, struct async_reason *reason);
enum store_status async__sqlite_count(struct store *store, const struct call_filter *filter,
                                      void (*found)(void *context, const struct call_count *count),
                                      void *context, struct async_reason *reason);

/* change.c */
enum store_status async__sqlite_change_calls(struct store *store, enum store_change change,
                                             const struct call_filter *filter, uint64_t *changed,
                                             struct async_reason *reason);

/* write.c */
enum store_status async__sqlite_write(const struct store *store, void *connection,
                                      struct new_call *calls, struct async_reason *reason);

#endif
