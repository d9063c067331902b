/* Addresses, and the passwords in them. */
#include "server.h"

static struct store *try_making(const char *address)
{
    label("%s", address);
    reason.text[0] = '\0';
    return async__store_make(address, (struct store_options){.patience = SECOND}, &reason);
}

TEST(a_name_has_the_hosts_and_the_database_and_no_password)
{
    static const char *const cases[][2] = {
        {"postgresql://u:hush@a.invalid:5/db", "postgresql://a.invalid:5/db"},
        {"POSTGRES://u:hu%40%2Fsh@a.invalid:5,b.invalid:6/db",
         "postgresql://a.invalid:5,b.invalid:6/db"},
        {"postgresql://[::1]:5/db?password=hush&sslpassword=hush", "postgresql://[::1]:5/db"},
        {"postgresql:///db?host=/run/none&port=5", "postgresql:///run/none:5/db"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct store *made = try_making(cases[i][0]);
        CHECK_TEXT(made ? made->name : reason.text, cases[i][1]);
        if (made)
            made->kind->free(made);
    }
}

TEST(an_address_that_would_spill_its_password_is_refused_without_showing_it)
{
    static const char *const cases[][2] = {
        {"postgresql://u:x@hush@a.invalid/db", "%40"},
        {"postgresql://u:12/hush@a.invalid/db", "%2F"},
        {"postgresql://u:x?hush@a.invalid/db", "%3F"},
        {"postgresql://a.invalid?password=x@hush", "%40"},
        {"postgresql://u:hush%zz@a.invalid/db", "%25"},
        {"postgresql://a.invalid/db?password=x&hush", "%26"},
        {"postgresql://u:hush@[a.invalid/db", "not a URL"},
        {"postgresql://u:hush/db", "port"},
        {"postgresql://u:hush@/db?host=a.invalid,b.invalid&port=1,2,3", "differ in length"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK(!try_making(cases[i][0]));
        CHECK_CONTAINS(reason.text, cases[i][1]);
        CHECK(!strstr(reason.text, "hush"));
    }
}

TEST(failures_to_connect_are_told_apart)
{
    static const struct {
        const char *options, *cause;
        enum store_status status;
    } cases[] = {{"dbname=missing", "\"missing\" does not exist", STORE_UNUSABLE},
                 {"user=stranger", "\"stranger\" does not exist", STORE_UNUSABLE},
                 {"sslmode=perhaps", "sslmode", STORE_UNUSABLE},
                 {"options=-cnonsense%3D1", "nonsense", STORE_UNUSABLE},
                 {"port=1", ".s.PGSQL.1", STORE_AWAY}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        label("%s", cases[i].options);
        const char *address = text_of("%s&password=hush&%s", seam_address(), cases[i].options);
        CHECK_EQ(try_adding(open_store_at(address, NULL, true), 1), cases[i].status);
        CHECK_CONTAINS(reason.text, cases[i].cause);
        CHECK(!strstr(reason.text, "hush") && !strchr(reason.text, '\n'));
    }
}
