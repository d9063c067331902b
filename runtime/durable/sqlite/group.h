/*
 * Rows that one statement updates together. SQLite opens every index that has a condition on
 * `state` once for each statement, and that costs more than the update of a row.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_GROUP_H
#define ASYNCGEN_DURABLE_SQLITE_GROUP_H

#include "sqlite/session.h"

enum {
    GROUP_SIZE = 16
};

/* The statement's first parameters. Those that are not in use are zero, which is SQL's NULL. */
struct group {
    struct parameter positions[GROUP_SIZE];
    size_t count;
};

#define IS_IN_GROUP \
    "position IN (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)"
/* Each row's own value, from the 16 parameters that follow the positions. */
#define OWN_VALUE                                                                                \
    "CASE position WHEN ?1 THEN ?17 WHEN ?2 THEN ?18 WHEN ?3 THEN ?19 WHEN ?4 THEN ?20"          \
    " WHEN ?5 THEN ?21 WHEN ?6 THEN ?22 WHEN ?7 THEN ?23 WHEN ?8 THEN ?24 WHEN ?9 THEN ?25"      \
    " WHEN ?10 THEN ?26 WHEN ?11 THEN ?27 WHEN ?12 THEN ?28 WHEN ?13 THEN ?29 WHEN ?14 THEN ?30" \
    " WHEN ?15 THEN ?31 WHEN ?16 THEN ?32 END"

/* Returns whether the group is now full. */
bool async__sqlite_group_add(struct group *group, int64_t position);
bool async__sqlite_group_has(const struct group *group, int64_t position);
/* Runs the update, with up to 20 further parameters from ?17 on, and empties the group. */
void async__sqlite_group_update(struct session *session, struct group *group, const char *sql,
                                const struct parameter *parameters, size_t count);

#endif
