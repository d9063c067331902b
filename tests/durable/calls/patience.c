/*
 * How long a PostgreSQL store lets its server stay silent. It has the server wait half as long for
 * a lock, so a trigger can read the figure, and no test has to wait for it.
 */
#include "fixture.h"

#include "scratch.h"

#include <unistd.h>

static long patience_in_minutes(struct database *database)
{
    note(1);
    return database_run(database, "SELECT milliseconds * 2 / 60000 FROM asyncgen.lock_timeout");
}

static void reload(const char *settings)
{
    struct scratch file = scratch_file(settings);
    CHECK_EQ(async_reload(file.path), 0);
    unlink(file.path);
}

TEST(a_stores_patience_follows_the_lease_and_the_block_timeout)
{
    if (!is_postgresql())
        return;
    start(WORKERS(0) "lease = 1d\nblock-timeout = 1h\n");
    struct database *database = database_open(store_address());
    database_run(database,
                 "CREATE TABLE asyncgen.lock_timeout AS SELECT 0::bigint AS milliseconds;"
                 "CREATE FUNCTION asyncgen.spy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                 " UPDATE asyncgen.lock_timeout SET milliseconds ="
                 " (SELECT setting::bigint FROM pg_settings WHERE name = 'lock_timeout');"
                 " RETURN NULL; END $$;"
                 "CREATE TRIGGER spy AFTER INSERT ON asyncgen.calls"
                 " EXECUTE FUNCTION asyncgen.spy()");
    CHECK_EQ(patience_in_minutes(database), 60);
    reload(WORKERS(0) "lease = 1d\nblock-timeout = 2h\n");
    CHECK_EQ(patience_in_minutes(database), 120);
    reload(WORKERS(0) "lease = 90m\nblock-timeout = 2h\n");
    CHECK_EQ(patience_in_minutes(database), 30);

    struct async_config config = async_executor_config(jobs());
    config.block_timeout = async_seconds(600);
    CHECK_EQ(async_executor_configure(jobs(), &config), 0);
    CHECK_EQ(patience_in_minutes(database), 10);

    start(WORKERS(0) "lease = 1d\nblock-timeout = 3h\n");
    CHECK_EQ(patience_in_minutes(database), 180);
    database_close(database);
}
