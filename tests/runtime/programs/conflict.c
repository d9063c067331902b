/* A program whose generated files bring settings that disagree. */
#include "rival.impl.h"

#include "capture.h"
#include "fixture.h"

int triple(int value)
{
    return 3 * value;
}

static void check_names_both_places(const char *message)
{
    CHECK_CONTAINS(message, "queue-capacity");
    CHECK_CONTAINS(message, "rival.ini:6");
    CHECK_CONTAINS(message, "runtime.ini:9");
}

TEST(init_returns_a_conflict_between_built_in_settings)
{
    CHECK_EQ(async_init(), ASYNC_ESETTINGS);
    check_names_both_places(async_last_error());
}

TEST(without_init_a_conflict_is_reported_and_calls_still_run)
{
    capture_stderr();
    int tripled = outcome(triple_async(2));
    struct place place = place_of(where_mail_async());
    char *text = captured_stderr();
    check_names_both_places(text);
    CHECK_EQ(tripled, 6);
    CHECK_TEXT(place.executor, "mail");
    free(text);
}
