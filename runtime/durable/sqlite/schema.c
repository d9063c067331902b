#include "sqlite/schema.h"

#define MILLISECONDS "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)"

#define PASS_KEY_ON                                                                   \
    "BEGIN\n"                                                                         \
    "    UPDATE asyncgen_calls SET state = 'ready' WHERE position = (\n"              \
    "        SELECT position FROM asyncgen_calls\n"                                   \
    "        WHERE state = 'blocked' AND executor = old.executor AND key = old.key\n" \
    "        ORDER BY position LIMIT 1);\n"                                           \
    "END;\n"

/*
 * The long columns come last, so that SQLite reads the others without following overflow pages. But
 * it loads a whole row to update it, so the table refuses arguments that are far over the limit.
 */
static const char format_1[] =
    "CREATE TABLE asyncgen_store (\n"
    "    format INTEGER NOT NULL,\n"
    "    lowest_removed TEXT,\n"
    "    highest_removed TEXT\n"
    ") STRICT;\n"
    "INSERT INTO asyncgen_store (format) VALUES (1);\n"

    "CREATE TABLE asyncgen_schedules (\n"
    "    executor TEXT NOT NULL COLLATE NOCASE,\n"
    "    function TEXT NOT NULL,\n"
    "    expression TEXT NOT NULL,\n"
    "    fired_until INTEGER NOT NULL,\n"
    "    PRIMARY KEY (executor, function, expression)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE TABLE asyncgen_calls (\n"
    "    position INTEGER PRIMARY KEY,\n"
    "    id TEXT NOT NULL UNIQUE\n"
    "        DEFAULT (printf('%012x', " MILLISECONDS ")\n"
    "            || lower(hex(randomblob(10))))\n"
    "        CONSTRAINT id_is_32_lower_case_hex_digits CHECK (\n"
    "            length(id) = 32 AND length(CAST(id AS BLOB)) = 32\n"
    "            AND id NOT GLOB '*[^0-9a-f]*'),\n"
    "    executor TEXT NOT NULL COLLATE NOCASE,\n"
    "    function TEXT NOT NULL,\n"
    "    state TEXT NOT NULL DEFAULT 'new' CONSTRAINT state_is_known CHECK (\n"
    "        state = 'ready' OR state = 'running' OR state = 'succeeded' OR state = 'new'\n"
    "        OR state = 'delayed' OR state = 'blocked' OR state = 'retrying'\n"
    "        OR state = 'cancelled' OR state = 'dead'),\n"
    "    key TEXT,\n"
    "    priority INTEGER NOT NULL DEFAULT 0,\n"
    "    created INTEGER NOT NULL\n"
    "        DEFAULT (" MILLISECONDS " * 1000),\n"
    "    due INTEGER,\n"
    "    ended INTEGER,\n"
    "    failures INTEGER NOT NULL DEFAULT 0,\n"
    "    crashes INTEGER NOT NULL DEFAULT 0,\n"
    "    is_unique INTEGER NOT NULL DEFAULT 0,\n"
    "    callers INTEGER NOT NULL DEFAULT 1,\n"
    "    cancel_requested INTEGER NOT NULL DEFAULT 0,\n"
    "    claim INTEGER,\n"
    "    renewed INTEGER,\n"
    "    lease INTEGER,\n"
    "    worker TEXT,\n"
    "    code INTEGER,\n"
    "    message TEXT,\n"
    "    result TEXT,\n"
    "    arguments TEXT NOT NULL DEFAULT '{}'\n"
    "        CONSTRAINT arguments_max_64_mb CHECK (length(CAST(arguments AS BLOB)) <= 67108864)\n"
    ") STRICT;\n"

    /* With these two, a repeated turn changes a call's `callers` only once. */
    "CREATE TABLE asyncgen_joins (\n"
    "    id TEXT PRIMARY KEY,\n"
    "    joined TEXT NOT NULL\n"
    ") STRICT, WITHOUT ROWID;\n"
    "CREATE INDEX asyncgen_joins_by_call ON asyncgen_joins (joined);\n"
    "CREATE TABLE asyncgen_departures (\n"
    "    departed TEXT NOT NULL,\n"
    "    token TEXT NOT NULL,\n"
    "    PRIMARY KEY (departed, token)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE INDEX asyncgen_new ON asyncgen_calls (executor, function) WHERE state = 'new';\n"
    "CREATE INDEX asyncgen_due ON asyncgen_calls (executor, due)\n"
    "    WHERE " AWAITS_DATE ";\n"
    "CREATE INDEX asyncgen_blocked ON asyncgen_calls (executor, key) WHERE state = 'blocked';\n"
    "CREATE INDEX asyncgen_ready ON asyncgen_calls (executor, function, priority DESC)\n"
    "    WHERE state = 'ready';\n"
    "CREATE INDEX asyncgen_running ON asyncgen_calls (executor) WHERE state = 'running';\n"
    "CREATE INDEX asyncgen_finished ON asyncgen_calls (executor, coalesce(ended, created))\n"
    "    WHERE " IS_FINISHED ";\n"
    "CREATE INDEX asyncgen_dead ON asyncgen_calls (executor, function) WHERE state = 'dead';\n"
    "CREATE UNIQUE INDEX asyncgen_holders ON asyncgen_calls (executor, key)\n"
    "    WHERE " HOLDS_KEY ";\n"
    "CREATE INDEX asyncgen_unique ON asyncgen_calls (executor, function, arguments)\n"
    "    WHERE is_unique AND " IS_LIVE ";\n"

    "CREATE TRIGGER asyncgen_holder_changed AFTER UPDATE OF state, executor, key ON "
    "asyncgen_calls\n"
    "WHEN old.key IS NOT NULL\n"
    "    AND (old.state = 'ready' OR old.state = 'running' OR old.state = 'retrying')\n"
    "    AND NOT (new.key IS old.key AND new.executor = old.executor COLLATE NOCASE\n"
    "        AND (new.state = 'ready' OR new.state = 'running' OR new.state = "
    "'retrying'))\n" PASS_KEY_ON
    "CREATE TRIGGER asyncgen_holder_removed AFTER DELETE ON asyncgen_calls\n"
    "WHEN old.key IS NOT NULL\n"
    "    AND (old.state = 'ready' OR old.state = 'running' OR old.state = 'retrying')\n" PASS_KEY_ON
    "CREATE TRIGGER asyncgen_unique_removed AFTER DELETE ON asyncgen_calls WHEN old.is_unique\n"
    "BEGIN\n"
    "    DELETE FROM asyncgen_joins WHERE joined = old.id;\n"
    "    DELETE FROM asyncgen_departures WHERE departed = old.id;\n"
    "END;\n"
    "CREATE TRIGGER asyncgen_call_removed AFTER DELETE ON asyncgen_calls\n"
    "WHEN typeof(old.id) = 'text' AND length(old.id) = 32 AND old.id NOT GLOB '*[^0-9a-f]*'\n"
    "BEGIN\n"
    "    UPDATE asyncgen_store SET\n"
    "        lowest_removed = min(coalesce(lowest_removed, old.id), old.id),\n"
    "        highest_removed = max(coalesce(highest_removed, old.id), old.id);\n"
    "END;\n";

/*
 * Entry N takes the tables from format N to N + 1, and sets asyncgen_store.format. To change the
 * tables, raise STORE_FORMAT and add an entry. Never edit one that has been released.
 */
static const char *const migrations[] = {format_1};
_Static_assert(sizeof migrations / sizeof *migrations == STORE_FORMAT,
               "each format needs an entry in `migrations`");

static unsigned recorded_format(struct session *session)
{
    sqlite3_stmt *row =
        async__sqlite_query(session, "SELECT max(format) FROM main.asyncgen_store", NULL, 0);
    int64_t format = sqlite3_column_int64(row, 0);
    sqlite3_reset(row);
    if (format < 1)
        FAIL(session, STORE_UNUSABLE, "the table asyncgen_store does not give the store's format");
    else if (format > STORE_FORMAT)
        FAIL(session, STORE_UNUSABLE,
             "the store has format %lld, which is newer than this program's format %d",
             (long long)format, STORE_FORMAT);
    return session->status ? 0 : (unsigned)format;
}

unsigned async__sqlite_format(struct session *session)
{
    sqlite3_stmt *row = async__sqlite_query(
        session,
        "SELECT EXISTS (SELECT 1 FROM main.sqlite_schema WHERE name = 'asyncgen_store'),"
        " length(CAST('a' AS BLOB))",
        NULL, 0);
    bool has_tables = sqlite3_column_int(row, 0);
    if (sqlite3_column_int(row, 1) != 1)
        FAIL(session, STORE_UNUSABLE, "the database's encoding is UTF-16, and a store needs UTF-8");
    sqlite3_reset(row);
    return has_tables ? recorded_format(session) : 0;
}

void async__sqlite_refuse_format(struct session *session, unsigned format)
{
    if (format)
        FAIL(session, STORE_UNUSABLE, "the store has format %u, and must be migrated to format %d",
             format, STORE_FORMAT);
    else
        FAIL(session, STORE_UNUSABLE, "the database has no asyncgen tables");
}

void async__sqlite_check_format(struct session *session)
{
    unsigned format = recorded_format(session);
    if (format != STORE_FORMAT)
        async__sqlite_refuse_format(session, format);
}

void async__sqlite_migrate(struct session *session)
{
    for (unsigned format = async__sqlite_format(session); format < STORE_FORMAT; format++)
        async__sqlite_script(session, migrations[format]);
}

void async__sqlite_print_schema(FILE *out, unsigned from)
{
    for (unsigned format = from; format < STORE_FORMAT; format++)
        (void)fputs(migrations[format], out);
}
