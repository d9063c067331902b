/*
 * A host name that has several addresses. This file stands in for the resolver, for libpq too, so
 * nothing in this program asks a name server.
 */
#include "../server.h"

#include "require.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

#define NAME "several.invalid"
#define PRIMARY "127.0.0.1"
#define SILENT "127.0.0.2"
#define STANDBY "127.0.0.3"
#define REFUSING "127.0.0.4"

static const char *const *addresses_of_name; /* it ends with NULL */

static struct sockaddr_in socket_address(const char *number, const char *port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(port ? (uint16_t)strtoul(port, NULL, 10) : 0),
                                .sin_addr.s_addr = inet_addr(number)};
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)req;
    const char *const itself[] = {name, NULL};
    const char *const *number = strcmp(name, NAME) == 0 ? addresses_of_name : itself;
    if (!*number || inet_addr(*number) == INADDR_NONE)
        return EAI_NONAME;
    for (; *number; number++, pai = &(*pai)->ai_next) {
        struct entry {
            struct addrinfo info;
            struct sockaddr_in address;
        } *entry = malloc(sizeof *entry);
        REQUIRE(entry);
        *entry = (struct entry){{.ai_family = AF_INET,
                                 .ai_socktype = SOCK_STREAM,
                                 .ai_addr = (struct sockaddr *)&entry->address,
                                 .ai_addrlen = sizeof entry->address},
                                socket_address(*number, service)};
        *pai = &entry->info;
    }
    return 0;
}

void freeaddrinfo(struct addrinfo *ai)
{
    for (struct addrinfo *next; ai; ai = next) {
        next = ai->ai_next;
        free(ai);
    }
}

/* The certificate and the password file know only the name. */
static struct store *open_by_name(const char *const *addresses)
{
    addresses_of_name = addresses;
    const char *folder = server_folder();
    return open_store_at(text_of("postgresql://asyncgen@" NAME ":%s/postgres?sslmode=verify-full"
                                 "&sslrootcert=%s/data/server.crt&passfile=%s/passwords",
                                 PQport(connection()), folder, folder),
                         NULL, true);
}

static int listen_silently(void)
{
    struct sockaddr_in address = socket_address(SILENT, PQport(connection()));
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    REQUIRE(listener >= 0 &&
            setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(listener, 64) == 0);
    return listener;
}

/* Whether anyone has connected since this was last asked. */
static bool was_tried(int listener)
{
    bool has_any = false;
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; has_any = true)
        close(client);
    return has_any;
}

/* A busy machine can use up a short patience even when the server is well, so it grows. */
static void add_impatiently(struct store *on, unsigned number)
{
    for (on->patience = SECOND / 10; try_adding(on, number) != STORE_OK;)
        on->patience *= 2;
    on->patience = HOUR;
}

TEST(a_silent_address_is_passed_over_until_the_one_that_answered_fails)
{
    static const char *const first[] = {SILENT, PRIMARY, NULL};
    static const char *const later[] = {REFUSING, SILENT, PRIMARY, NULL};
    TURN(0);
    int listener = listen_silently();
    struct store *on = open_by_name(first);
    add_impatiently(on, 1);
    AWAIT(was_tried(listener));

    addresses_of_name = later;
    on->kind->disconnect(on);
    CHECK_EQ(try_adding(on, 2), STORE_OK);

    SQL("CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN RAISE admin_shutdown; END $$;"
        "CREATE TRIGGER fault AFTER INSERT ON @ EXECUTE FUNCTION fault()");
    CHECK_EQ(try_adding(on, 3), STORE_AWAY);
    SQL("DROP FUNCTION fault CASCADE");
    was_tried(listener);
    add_impatiently(on, 4);
    AWAIT(was_tried(listener));
    CHECK_TEXT(LIST(0), "1 2 4");
    close(listener);
}

TEST(an_address_that_refuses_or_is_a_standbys_is_passed_over)
{
    static const char *const without_primary[] = {REFUSING, STANDBY, NULL};
    static const char *const all[] = {REFUSING, STANDBY, PRIMARY, NULL};
    struct store *on = open_by_name(without_primary);
    CHECK_EQ(try_adding(on, 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "read-only");
    addresses_of_name = all;
    CHECK_EQ(try_adding(on, 2), STORE_OK);
    CHECK_TEXT(LIST(0), "2");
}

TEST(an_address_that_refuses_does_not_hide_what_a_server_said)
{
    static const char *const addresses[] = {STANDBY, STANDBY, REFUSING, NULL};
    CHECK_EQ(try_adding(open_by_name(addresses), 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "the server is read-only; ");
    CHECK(!strstr(reason.text, "; the server is read-only"));
    CHECK_CONTAINS(reason.text, REFUSING);

    const char *hosts =
        text_of("%s&host=%s,%s/none", seam_address(), getenv("TEST_STANDBY"), server_folder());
    CHECK_EQ(try_adding(open_store_at(hosts, NULL, true), 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "the server is read-only; ");
    CHECK_CONTAINS(reason.text, "/none");
}

TEST(a_store_is_away_while_its_name_has_no_address)
{
    static const char *const none[] = {NULL}, *const one[] = {PRIMARY, NULL};
    struct store *on = open_by_name(none);
    CHECK_EQ(try_adding(on, 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, NAME);
    addresses_of_name = one;
    CHECK_EQ(try_adding(on, 1), STORE_OK);
}
