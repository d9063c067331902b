/* The private server that server.sh has started for the tests. Errors abort. */
#ifndef TESTS_DURABLE_POSTGRESQL_SERVER_H
#define TESTS_DURABLE_POSTGRESQL_SERVER_H

#include "../store/fixture.h"

#include <libpq-fe.h>

/* These return text that lasts until they have been called eight more times. */
const char *text_of(const char *format, ...) ASYNC_PRINTF(1, 2);
/* The first value that a query gives on a connection, or its error. */
const char *selected_on(PGconn *on, const char *sql);
#define SELECTED(...) selected_on(connection(), text_of(__VA_ARGS__))
/* Waits until a query gives `true` on the fixture's connection. */
#define AWAIT_SQL(...) AWAIT(strcmp(SELECTED(__VA_ARGS__), "t") == 0)

/* The folder that has the server's socket. */
const char *server_folder(void);
/* Runs a program to its end, and returns whether it succeeded. The list ends with NULL. */
bool run_program(const char *const *arguments);
#define SERVER(...) \
    run_program((const char *[]){"tests/durable/postgresql/server.sh", __VA_ARGS__, NULL})

/* A store for the executor "jobs" with a patience of its own. The caller frees it. */
struct store *make_store(const char *address, int64_t patience);
enum store_status try_adding(struct store *on, unsigned number);
/* Writes one call in the transaction that is open on a connection. */
enum store_status try_writing(PGconn *on, struct new_call *call);

#endif
