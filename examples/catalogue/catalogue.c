#include "catalogue.impl.h"

#include <sqlite3.h>
#include <string.h>

/* Each query has a connection of its own, so it may run on any thread. */
struct query {
    sqlite3 *connection;
    sqlite3_stmt *statement;
};

/* Call close_query whatever this returns. */
static int open_query(struct query *query, const char *database, const char *sql)
{
    *query = (struct query){0};
    int code = sqlite3_open_v2(database, &query->connection, SQLITE_OPEN_READONLY, NULL);
    return code ? code : sqlite3_prepare_v2(query->connection, sql, -1, &query->statement, NULL);
}

/* Returns `code`, or the failure of the last step. */
static int close_query(struct query *query, int code)
{
    int last_step = sqlite3_finalize(query->statement);
    sqlite3_close(query->connection);
    return code ? code : last_step;
}

int read_subcategories(const char *database, int64_t **ids, size_t *count)
{
    *ids = NULL;
    *count = 0;
    struct query query;
    int code =
        open_query(&query, database, "SELECT id FROM category WHERE parent NOT NULL ORDER BY id");
    while (!code && sqlite3_step(query.statement) == SQLITE_ROW) {
        int64_t *longer = reallocarray(*ids, *count + 1, sizeof *longer);
        if (!longer)
            return close_query(&query, SQLITE_NOMEM);
        longer[(*count)++] = sqlite3_column_int64(query.statement, 0);
        *ids = longer;
    }
    return close_query(&query, code);
}

int read_labels(const char *database, int64_t category, char **labels)
{
    *labels = NULL;
    struct query query;
    int code = open_query(&query, database,
                          "SELECT group_concat(name) FROM"
                          " (SELECT name FROM label WHERE category = ? ORDER BY name)");
    if (!code)
        code = sqlite3_bind_int64(query.statement, 1, category);
    if (!code && sqlite3_step(query.statement) == SQLITE_ROW &&
        sqlite3_column_type(query.statement, 0) != SQLITE_NULL) {
        const char *text = (const char *)sqlite3_column_text(query.statement, 0);
        *labels = text ? strdup(text) : NULL;
        if (!*labels)
            code = SQLITE_NOMEM;
    }
    return close_query(&query, code);
}

char *find_labels(const char *database, int64_t category)
{
    char *labels;
    int code = read_labels(database, category, &labels);
    if (code)
        async_fail(code, "category %jd: %s", (intmax_t)category, sqlite3_errstr(code));
    return labels;
}
