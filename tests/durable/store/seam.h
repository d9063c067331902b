/* All that the conformance tests need of a database beyond struct store_kind. Errors abort. */
#ifndef TESTS_DURABLE_STORE_SEAM_H
#define TESTS_DURABLE_STORE_SEAM_H

#include <stdbool.h>
#include <stdint.h>

/* The name of the table of calls, as SQL must spell it. */
extern const char seam_calls[];
/* The path of the SQL that makes a store of format 1, with a call in every state. */
extern const char seam_format_1[];

/* The value of TEST_STORE, or a default. */
const char *seam_address(void);
/* Removes the store's tables, or its file. Nothing is connected. */
void seam_empty(void);

/* A connection such as a program would have, and would give to `write`. */
void *seam_connect(void);
void seam_disconnect(void *connection);
/* Runs one or more statements, and returns whether the database accepted them. */
bool seam_run(void *connection, const char *sql);

/* Text that differs if any table, index, trigger or routine does. The caller frees it. */
char *seam_describe_schema(void *connection);

void seam_set_format(void *connection, unsigned format);
/* Adds to the date that the store keeps for each schedule. */
void seam_move_schedules(void *connection, int64_t microseconds);

#endif
