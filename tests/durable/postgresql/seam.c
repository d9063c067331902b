#include "server.h"

#include "require.h"

#include <spawn.h>
#include <sys/wait.h>

const char seam_calls[] = "asyncgen.calls";
const char seam_format_1[] = "tests/durable/postgresql/format-1.sql";

static const char *from_server_script(const char *variable)
{
    const char *value = getenv(variable);
    REQUIRE(value && "run this under server.sh with-server");
    return value;
}

const char *seam_address(void)
{
    return from_server_script("TEST_STORE");
}

const char *server_folder(void)
{
    return from_server_script("TEST_SERVER");
}

static void ignore_notice(void *context, const PGresult *notice)
{
    (void)context;
    (void)notice;
}

void *seam_connect(void)
{
    PGconn *made = PQconnectdb(seam_address());
    REQUIRE(PQstatus(made) == CONNECTION_OK);
    PQsetNoticeReceiver(made, ignore_notice, NULL);
    return made;
}

void seam_disconnect(void *connection)
{
    PQfinish(connection);
}

bool seam_run(void *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);
    ExecStatusType status = PQresultStatus(result);
    PQclear(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
}

/* A test may have left a program's own tables in `public`. */
void seam_empty(void)
{
    PGconn *own = seam_connect();
    REQUIRE(seam_run(own, "DROP SCHEMA IF EXISTS asyncgen, public CASCADE; CREATE SCHEMA public"));
    PQfinish(own);
}

/* It leaves out the routines' comments and spacing, which may change within a format. */
char *seam_describe_schema(void *connection)
{
    static const char query[] =
        "WITH home AS (SELECT 'asyncgen'::regnamespace::oid AS id),"
        " relations AS (SELECT c.* FROM pg_class c, home WHERE relnamespace = id)"
        "SELECT string_agg(regexp_replace(item, '(--[^\n]*|\\s)+', ' ', 'g'), '\n' ORDER BY name, "
        "item)"
        " FROM (SELECT proname, pg_get_functiondef(oid) FROM pg_proc, home WHERE pronamespace = id"
        " UNION ALL SELECT relname, concat_ws(' ', relname, reloptions, pg_get_indexdef(oid))"
        "  FROM relations"
        " UNION ALL SELECT relname, concat_ws(' ', relname, attname, format_type(atttypid, "
        "atttypmod),"
        "  attcollation, attnotnull, pg_get_expr(adbin, adrelid))"
        "  FROM relations r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT "
        "attisdropped"
        "  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
        " UNION ALL SELECT tgname, pg_get_triggerdef(t.oid)"
        "  FROM pg_trigger t JOIN relations r ON tgrelid = r.oid"
        " UNION ALL SELECT conname, pg_get_constraintdef(oid)"
        "  FROM pg_constraint, home WHERE connamespace = id"
        " UNION ALL SELECT 'state', enum_range(NULL::asyncgen.state)::text) AS items (name, item)";
    PGresult *result = PQexec(connection, query);
    REQUIRE(PQntuples(result) == 1);
    char *text = strdup(PQgetvalue(result, 0, 0));
    PQclear(result);
    return text;
}

void seam_set_format(void *connection, unsigned format)
{
    REQUIRE(seam_run(connection, text_of("UPDATE asyncgen.store SET format = %u", format)));
}

void seam_move_schedules(void *connection, int64_t microseconds)
{
    REQUIRE(seam_run(connection, text_of("UPDATE asyncgen.schedules "
                                         "SET fired_until = fired_until + %lld * interval '1 us'",
                                         (long long)microseconds)));
}

const char *text_of(const char *format, ...)
{
    static char texts[8][2048];
    static size_t next;
    char *text = texts[next++ % 8];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof *texts, format, arguments);
    va_end(arguments);
    REQUIRE((size_t)length < sizeof *texts);
    return text;
}

const char *selected_on(PGconn *on, const char *sql)
{
    PGresult *result = PQexec(on, sql);
    const char *text =
        text_of("%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : PQerrorMessage(on));
    PQclear(result);
    return text;
}

bool run_program(const char *const *arguments)
{
    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) == 0);
    return waitpid(child, &status, 0) == child && status == 0;
}

struct store *make_store(const char *address, int64_t patience)
{
    connection(); /* the fixture empties the store when a test first uses it */
    struct store *made =
        async__store_make(address, (struct store_options){"jobs", true, patience}, &reason);
    REQUIRE(made);
    return made;
}

enum store_status try_adding(struct store *on, unsigned number)
{
    struct new_call call = new_call(number, (struct new_call){0});
    return try_turn(on, &(struct turn){.calls = &call});
}

enum store_status try_writing(PGconn *on, struct new_call *call)
{
    return store()->kind->write(store(), on, call, &reason);
}
