/* The value of `store`, and the passwords in it. */
#include "invariants.h"
#include "resolving.h"

#include <stdlib.h>
#include <string.h>

#define DURABLE "[my-jobs]\ntype = durable\n"
#define JOBS DURABLE "store = jobs.db\n"

/* The text is valid until the next call. */
static char *joined(const char *before, const char *middle, const char *after)
{
    static char text[2 * STORE_MAX_ADDRESS];
    snprintf(text, sizeof text, "%s%s%s", before, middle, after);
    return text;
}

static struct input in_a_variable(const char *address)
{
    return INPUT(JOBS, .variables = {joined("ASYNC_MY_JOBS_STORE=", address, "")});
}

static bool gives(struct input input, const char *address)
{
    return warns(input, NULL) &&
           strcmp(resolve(input)->settings.executors[1].store.address, address) == 0;
}

TEST(an_address_is_taken_as_written)
{
    static const char *const addresses[] = {
        "/var/lib/my app/jobs#1;2.db",
        "100%s%.db",
        "it's \"here\".db",
        "./a=b",
        "./~",
        "/mnt/a:b@c/jobs.db",
        "caf\xc3\xa9.db",
        "postgresql://",
        "postgres://me@[::1]:5432,db2:5433/app?sslmode=verify-full&options=-c%20a%3Db",
        "postgresql:///app?host=/run/postgresql&user=me@corp",
        "postgresql://me:@db/app?password=&passfile=/etc/pgpass",
        "redis+tls://db/0#x;y%",
    };
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        const char *address = addresses[i];
        CU_ASSERT(gives(in_a_variable(address), address));
        CU_ASSERT(gives(INPUT(joined(DURABLE "store=", address, "")), address));
        CU_ASSERT(gives(INPUT(joined(DURABLE " Store : \"", address, "\" ; a/b\r\n")), address));
        CU_ASSERT(gives(INPUT(joined(DURABLE "[b]\nmy-jobs.store = ", address, " #x")), address));
    }
}

TEST(an_address_may_be_longer_than_other_lines)
{
    char address[STORE_MAX_ADDRESS + 2] = "postgresql://";
    memset(address + strlen(address), 'h', STORE_MAX_ADDRESS - strlen(address));
    CU_ASSERT(gives(INPUT(joined(DURABLE "store = ", address, "\nlease = 1s")), address));
    CU_ASSERT(gives(in_a_variable(address), address));
    address[STORE_MAX_ADDRESS] = 'h';
    ASSERT_REFUSED("a.ini:3: error: store: the value is longer than 4095 bytes",
                   joined(DURABLE "store = ", address, ""));
    CU_ASSERT(is_refused(in_a_variable(address), "longer than 4095 bytes"));
}

TEST(likely_mistakes_in_an_address_get_a_cure)
{
    static const char *const mistakes[][2] = {
        {" ", "is empty"},
        {":memory:", "give a file's path"},
        {"file:jobs.db?mode=ro", "give just the file's path"},
        {"FILE:///jobs.db", "give just the file's path"},
        {"sqlite:///jobs.db", "give just the file's path"},
        {"host=db dbname=app", "write postgresql://"},
        {"dbname = app", "write postgresql://"},
        {"postgresql:/x", "write postgresql://"},
        {"postgres//db/x", "write postgresql://"},
        {"mysql:/x", "a part of a URL"},
        {"jdbc:postgresql://db/app", "JDBC"},
        {"://db/app", "is not a URL"},
        {"a\tb", "control character"},
        {"a\x7f", "control character"},
        {"~/jobs.db", "give the full path"},
        {"${DATABASE_URL}", "not expanded"},
        {"\"jobs.db\"", "remove the quotes"},
        {"/var/lib/jobs/", "is a folder"},
        {"/mnt/disk #2/jobs.db", "begin a comment"},
        {"postgresql://db/my app", "%20"},
        {"postgresql://db/100%", "%25"},
        {"postgresql://db:port/app", "not a number"},
        {"postgresql://db/app?sslmode", "name=value"},
        {"postgresql://db:5432/app?user=me@corp", "%40"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        CU_ASSERT(is_refused(in_a_variable(mistakes[i][0]), mistakes[i][1]));
    ASSERT_REFUSED("store has no value", DURABLE "store =");
    ASSERT_REFUSED("is empty", DURABLE "store = ''");
    ASSERT_REFUSED("ends with a space", DURABLE "store = 'jobs.db '");
    ASSERT_REFUSED("cut the value short", DURABLE "store = /mnt/disk #2/jobs.db");
}

TEST(paths_and_postgresql_are_the_built_in_stores)
{
    CU_ASSERT(async__store_is_built_in("jobs.db") && async__store_is_built_in("/a/b:c"));
    CU_ASSERT(async__store_is_built_in("PostgreSQL://db") &&
              async__store_is_built_in("postgres://"));
    CU_ASSERT(!async__store_is_built_in("redis://db") &&
              !async__store_is_built_in("postgres+x://"));
}

TEST(a_password_is_written_as_stars)
{
    static const char *const cases[][2] = {
        {"/a:b@c.db", "/a:b@c.db"},
        {"postgresql://me@db:5432/app", "postgresql://me@db:5432/app"},
        {"postgresql://me:a:b?#@db:5432/app", "postgresql://me:***@db:5432/app"},
        {"x://:a@b/c@db/app", "x://:***@db/app"},
        {"x://db?Password=a&b&user=me&ssl%70assword=c#d",
         "x://db?Password=***&user=me&ssl%70assword=***"},
        {"x://db:1?password=a@b&user=me", "x://db:***&user=me"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *shown = shown_store(cases[i][0]);
        CU_ASSERT_STRING_EQUAL(shown, cases[i][1]);
        free(shown);
    }
}

TEST(a_built_in_password_is_refused_even_in_a_comment)
{
    static const char *const urls[] = {
        "postgresql://me:pw@db/app",
        "postgresql://db/app?password=pw",
        "postgres://db?a=b&SSLPassword=p",
        "postgresql://db/app?%70ass%57ord=pw",
        "other://:p/w@db",
    };
    for (size_t i = 0; i < sizeof urls / sizeof *urls; i++) {
        ASSERT_REFUSED("~/.pgpass or give the whole URL in ASYNC_MY_JOBS_STORE",
                       joined(DURABLE "store = ", urls[i], ""));
        ASSERT_REFUSED("a.ini:4: error: a URL on this line holds a password",
                       joined(JOBS "#store=", urls[i], "\n"));
        ASSERT_REFUSED("a.ini:1: error: a URL", joined("[b] ; was ", urls[i], " once\n" JOBS));
        CU_ASSERT(gives(in_a_variable(urls[i]), urls[i]));
        CU_ASSERT(gives(INPUT(JOBS, .run = joined("my-jobs.store = ", urls[i], "")), urls[i]));
    }
    ASSERT_QUIET(JOBS "# See https://example.org:8443/jobs, or ask me@example.org.");
}

TEST(a_file_with_no_store_still_reads_with_a_password_in_a_comment)
{
    static const char text[] = "[a]\n# https://me:pw@example.org";
    ASSERT_QUIET(text, .b = JOBS);
    ASSERT_WARNS("a.ini:2: warning: a URL", text, .stage = SETTINGS_FOR_HEADERS,
                 .marked = {{"f", "a", 0, false, false}});
}

/* Every piece of the passwords below has a Z in it. */
static void assert_hidden(struct input input)
{
    const struct outcome *outcome = resolve(input);
    char *printed = printed_settings(&outcome->settings);
    const char *text = outcome->status ? outcome->errors.text : printed;
    if (strchr(text, 'Z'))
        printf("\nshown: %s\n", text);
    CU_ASSERT_PTR_NULL(strchr(text, 'Z'));
    free(printed);
}

static void assert_hidden_everywhere(const char *address)
{
    static const char *const lines[][2] = {
        {DURABLE "store = ", ""},
        {DURABLE "store = \"", ""},
        {DURABLE "store ", ""},
        {DURABLE "stor = ", ""},
        {JOBS "store = ", ""},
        {JOBS, ""},
        {JOBS "= ", ""},
        {JOBS "lease = '", ""},
        {JOBS "lease = 1s store = ", ""},
        {JOBS "rejection-policy = ", ""},
        {JOBS "retry-on = ", ""},
        {"[", "]"},
        {"[function ", "]"},
        {"[a] store = ", ""},
        {"function.f.cron = ", ""},
        {"function.f.store = ", ""},
        {"spring.datasource.url=", ""},
        {"store = ", ""},
        {"my-jobs.store = ", ""},
    };
    static const char *const variables[] = {
        "ASYNC_MY_JOBS_STORE=", "ASYNC_MY_JOBS_STORE==", "ASYNC_MY_JOBS_STOR=",
        "ASYNC_MY_JOBS_STORE ", "ASYNC_MY_JOBS_STORE:",  "ASYNC_MY_JOBS_TYPE=",
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        const char *text = joined(lines[i][0], address, lines[i][1]);
        assert_hidden(INPUT(JOBS, .b = text));
        assert_hidden(INPUT(JOBS, .run = text));
    }
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        assert_hidden(INPUT(JOBS, .variables = {joined(variables[i], address, "")}));
}

TEST(a_password_is_never_shown)
{
    static const char *const forms[][2] = {
        {"postgresql://me:", "@db/app"},   {"other://me:", "@db/app"},
        {"postgresql:/me:", "@db/app"},    {"postgresql://db:5432/app?password=", "&user=me"},
        {"other://db?sslpass%77ord=", ""}, {"host=db password=", ""},
    };
    static const char *const passwords[] = {
        "Z", "Z@Z", "1/Z", "Z?Z", "Z#Z", "Z Z", "Z #Z", "Z:Z", "Z=Z", "Z&Z", "Z,Z", "Z]Z", "Z%Z",
    };
    for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
        for (size_t i = 0; i < sizeof passwords / sizeof *passwords; i++) {
            char address[128];
            snprintf(address, sizeof address, "%s%s%s", forms[form][0], passwords[i],
                     forms[form][1]);
            assert_hidden_everywhere(address);
        }
    }
}

TEST(blotted_settings_have_no_password_in_a_comment_and_mean_the_same)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf# x://me:Z@db\n[a]\ntype = single",
        "[a]#x://me:Z@db\n  ; x://db:1?password=Z@Z&user=me&sslpassword=Z\ntype = single",
        "[a]\ntype: single ; x://me:Z@db or x://db?password=Z\r\nthread-name-prefix = me@db",
        "[a]\nthread-name-prefix = 'x://me:kept@db' # x://me:Z@db",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char copy[256] = "";
        async__settings_blot_passwords(
            &(struct settings_source){.text = texts[i], .length = strlen(texts[i])}, copy);
        CU_ASSERT_PTR_NULL(strchr(copy, 'Z'));
        ASSERT_ALIKE(texts[i], copy);
    }
}
