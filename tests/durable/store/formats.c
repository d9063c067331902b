/* Stores that earlier releases made. Every later release must pass these with the same dumps. */
#include "fixture.h"

#include "scratch.h"

static void load_format_1(void)
{
    char *dump = read_file(seam_format_1);
    CHECK(seam_run(connection(), dump));
    free(dump);
}

TEST(a_store_of_format_1_is_opened_and_served)
{
    load_format_1();
    CHECK_TEXT(states(1, 10),
               "expired succeeded cancelled dead retrying running ready blocked delayed new");
    CHECK_TEXT(look(2).result.bytes, "{\"result\":42}");
    CHECK_TEXT(look(4).message, "broken");
    CHECK_TEXT(ADD(11, .is_unique = true, .arguments = "{\"n\":9}").joined, id(9));
    CHECK_TEXT(WORK(.wanted = 9, .reaps = true), "10 5 6 7 9");
    CHECK_TEXT(worked.reaped, "6");
    SUCCEED(7);
    CHECK_TEXT(WORK(.wanted = 9), "8");
    TURN(.keep_results = HOUR);
    CHECK_TEXT(states(2, 4), "expired expired dead");
}

/* This fails if the schema has been changed without a new format and a migration. */
TEST(a_new_store_has_the_same_schema_as_a_migrated_one)
{
    TURN(0);
    char *fresh = seam_describe_schema(connection());
    close_all();
    seam_empty();
    load_format_1();
    TURN(0);
    char *migrated = seam_describe_schema(connection());
    CHECK_CONTAINS(fresh, "cancel_requested");
    CHECK_TEXT(migrated, fresh);
    free(migrated);
    free(fresh);
}
