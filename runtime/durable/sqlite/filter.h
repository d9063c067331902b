/* A struct call_filter as an SQL condition, which takes the parameters ?1 to ?5. */
#ifndef ASYNCGEN_DURABLE_SQLITE_FILTER_H
#define ASYNCGEN_DURABLE_SQLITE_FILTER_H

#include "sqlite/schema.h"

/* The bits are those of enum call_state. */
#define FILTER                                                                                    \
    "(?1 IS NULL OR id = ?1) AND (?2 IS NULL OR executor = ?2) AND (?3 IS NULL OR function = ?3)" \
    " AND (?4 = 0 OR ?4 & CASE state WHEN 'new' THEN 1 WHEN 'delayed' THEN 2"                     \
    " WHEN 'blocked' THEN 4 WHEN 'ready' THEN 8 WHEN 'running' THEN 16 WHEN 'retrying' THEN 32"   \
    " WHEN 'succeeded' THEN 64 WHEN 'cancelled' THEN 128 WHEN 'dead' THEN 256 END)"               \
    " AND (?5 IS NULL OR CASE WHEN " IS_LIVE                                                      \
    " THEN created ELSE coalesce(ended, created) END < ?5)"
_Static_assert(CALL_NEW == 0 && CALL_READY == 3 && CALL_DEAD == 8, "update the bits in FILTER");

#define FILTER_PARAMETERS(filter, now)                                      \
    TEXT((filter)->id), TEXT((filter)->executor), TEXT((filter)->function), \
        NUMBER((filter)->states),                                           \
        (filter)->older_than > 0 ? NUMBER((now) - (filter)->older_than) : TEXT(NULL)

/* The statement that selects the matching calls in order, from the position ?6 on. */
#define SELECT_MATCHING(filter, columns)                                                         \
    ((filter)->id                                                                                \
         ? "SELECT " columns " FROM asyncgen_calls WHERE id = ?1 AND position >= ?6 AND " FILTER \
         : "SELECT " columns " FROM asyncgen_calls NOT INDEXED WHERE position >= ?6 AND " FILTER \
           " ORDER BY position")

#endif
