#include "postgresql/address.h"

#include <stdlib.h>
#include <string.h>

static const char *given(const struct pg_address *address, const char *keyword)
{
    for (const PQconninfoOption *option = address->options; option->keyword; option++)
        if (strcmp(option->keyword, keyword) == 0)
            return option->val;
    return NULL;
}

static bool has_service(const struct pg_address *address)
{
    return given(address, "service") || getenv("PGSERVICE");
}

/* A service file outranks the environment, and only libpq reads that. */
static const char *in_effect(const struct pg_address *address, const char *keyword,
                             const char *variable)
{
    const char *value = given(address, keyword);
    return value || has_service(address) ? value : getenv(variable);
}

static size_t count_items(const char *list)
{
    size_t count = list && *list;
    for (; count && *list; list++)
        count += *list == ',';
    return count;
}

/* A list of one item serves for every host. Print the result with "%.*s". */
static const char *item_of(const char *list, size_t index, int *length)
{
    if (!list)
        list = "";
    for (const char *comma; index && (comma = strchr(list, ',')); index--)
        list = comma + 1;
    *length = (int)strcspn(list, ",");
    return list;
}

/*
 * A raw @, / or ? in a password makes libpq take part of that password for a host, a port or a
 * database, and print it in its messages. Each of those leaves an @ where there should be none.
 */
static bool has_stray_at(const char *after_scheme)
{
    const char *last = strrchr(after_scheme, '@');
    return last && after_scheme + strcspn(after_scheme, "@/?") != last;
}

static const char *parse_options(struct pg_address *address, const char *url)
{
    const char *after_scheme = strstr(url, "://");
    if (!after_scheme)
        return "the address does not begin with postgresql://";
    if (has_stray_at(after_scheme + 3))
        return "the address has an @ that does not end the user and password; in a password or any "
               "other part, write @ as %40, / as %2F and ? as %3F";
    char *spelled_for_libpq;
    if (asprintf(&spelled_for_libpq, "postgresql%s", after_scheme) < 0)
        return "out of memory";
    address->options = PQconninfoParse(spelled_for_libpq, NULL);
    free(spelled_for_libpq);
    if (!address->options)
        return "the address is not a URL that libpq accepts; check the names of its parameters, "
               "and write %, & and = in a value as %25, %26 and %3D";
    return NULL;
}

static bool copy_list(char **copy, const char *list)
{
    return !list || (*copy = strdup(list));
}

static const char *find_hosts(struct pg_address *address)
{
    if (!copy_list(&address->hosts, in_effect(address, "host", "PGHOST")) ||
        !copy_list(&address->numeric_hosts, in_effect(address, "hostaddr", "PGHOSTADDR")) ||
        !copy_list(&address->ports, in_effect(address, "port", "PGPORT")))
        return "out of memory";
    if (address->ports && address->ports[strspn(address->ports, "0123456789,")])
        return "the address has a port that is not a number";
    size_t named = count_items(address->hosts), numeric = count_items(address->numeric_hosts);
    size_t ports = count_items(address->ports);
    address->host_count = numeric ? numeric : named ? named : 1;
    if ((named && named != address->host_count) || (ports > 1 && ports != address->host_count))
        return "the address has lists of hosts and ports that differ in length";
    return NULL;
}

static const char *make_name(struct pg_address *address)
{
    size_t size;
    FILE *out = open_memstream(&address->name, &size);
    if (!out)
        return "out of memory";
    (void)fputs("postgresql://", out);
    for (size_t i = 0; i < address->host_count; i++) {
        int host_length, port_length;
        const char *host =
            item_of(address->hosts ? address->hosts : address->numeric_hosts, i, &host_length);
        const char *port = item_of(address->ports, i, &port_length);
        bool is_ipv6 = memchr(host, ':', (size_t)host_length);
        (void)fprintf(out, "%s%s%.*s%s%s%.*s", i ? "," : "", is_ipv6 ? "[" : "", host_length, host,
                      is_ipv6 ? "]" : "", port_length ? ":" : "", port_length, port);
    }
    const char *database = in_effect(address, "dbname", "PGDATABASE");
    (void)fprintf(out, "/%s", database ? database : "");
    if (given(address, "service"))
        (void)fprintf(out, "?service=%s", given(address, "service"));
    return fclose(out) == 0 ? NULL : "out of memory";
}

bool async__pg_address_parse(struct pg_address *address, const char *url,
                             struct async_reason *reason)
{
    *address = (struct pg_address){0};
    const char *fault = parse_options(address, url);
    if (!fault)
        fault = find_hosts(address);
    if (!fault)
        fault = make_name(address);
    if (fault)
        async__store_fail(STORE_UNUSABLE, reason, "%s", fault);
    return !fault;
}

void async__pg_address_free(struct pg_address *address)
{
    PQconninfoFree(address->options);
    free(address->hosts);
    free(address->numeric_hosts);
    free(address->ports);
    free(address->name);
}

static char *copy_item(const char *list, size_t index)
{
    int length;
    const char *item = item_of(list, index, &length);
    return strndup(item, (size_t)length);
}

enum store_status async__pg_resolve_host(const struct pg_address *address, size_t host,
                                         struct pg_ips *ips, struct async_reason *reason)
{
    char *name = copy_item(address->hosts, host);
    if (!name)
        return async__store_fail(STORE_UNUSABLE, reason, "out of memory");
    int number_length;
    item_of(address->numeric_hosts, host, &number_length);
    /* A service file may have a `hostaddr` too. */
    bool is_name = *name != '/' && *name != '@' && !number_length && !has_service(address);
    enum store_status status = async__pg_resolve(is_name ? name : "", ips, reason);
    free(name);
    return status;
}

PGconn *async__pg_start_connecting(const struct pg_address *address, size_t host,
                                   const struct pg_ip *ip)
{
    char *name = copy_item(address->hosts, host), *port = copy_item(address->ports, host);
    char *number = copy_item(address->numeric_hosts, host);
    const char *const own[][2] = {{"host", name},
                                  {"hostaddr", *ip->text ? ip->text : number},
                                  {"port", port},
                                  {"client_encoding", "UTF8"},
                                  {"fallback_application_name", "asyncgen"}};
    const size_t own_count = sizeof own / sizeof *own;
    size_t most = own_count + 1;
    for (const PQconninfoOption *option = address->options; option->keyword; option++)
        most++;

    PGconn *connection = NULL;
    const char **keywords = calloc(2 * most, sizeof *keywords);
    if (keywords && name && port && number) {
        const char **values = keywords + most;
        size_t count = 0;
        for (; count < own_count; count++) {
            keywords[count] = own[count][0];
            values[count] = own[count][1];
        }
        for (const PQconninfoOption *option = address->options; option->keyword; option++) {
            size_t i = 0;
            while (i < own_count && strcmp(option->keyword, own[i][0]) != 0)
                i++;
            if (i == own_count) {
                keywords[count] = option->keyword;
                values[count++] = option->val;
            }
        }
        connection = PQconnectStartParams(keywords, values, 0);
    }
    free(keywords);
    free(name);
    free(port);
    free(number);
    return connection;
}
