#include "address.h"

#include "password.h"
#include "settings.h"

#include <ctype.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static const char use_a_path[] = "is an SQLite URI; give just the file's path, as in jobs.db";
static const char use_a_url[] = "is not a URL; write postgresql://user@host/database";

/* The first of these that an address begins with, in any letter case, refuses it. */
static const struct {
    const char *start, *fault;
} mistakes[] = {
    {":memory:", "is in memory, where no call would survive; give a file's path, or set type = "
                 "pool for a test"},
    {"file:", use_a_path},
    {"sqlite:", use_a_path},
    {"sqlite3:", use_a_path},
    {"jdbc:", "is a JDBC URL; give a file's path, or write postgresql://user@host/database"},
    {"~", "begins with '~', which only a shell expands; give the full path"},
    {"$", "begins with '$', but variables are not expanded here; give the value itself"},
    {"\"", "begins with a quote; remove the quotes"},
    {"'", "begins with a quote; remove the quotes"},
    {"\xe2\x80\x9c", "begins with a curly quote; remove the quotes"},
    {"\xe2\x80\x98", "begins with a curly quote; remove the quotes"},
};

/* How many bytes at the start of the text are in `set`. */
static size_t run_of(struct span text, const char *set)
{
    size_t length = 0;
    while (length < text.length && text.at[length] && strchr(set, text.at[length]))
        length++;
    return length;
}

static size_t count_of(struct span text, char c)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.at[i] == c;
    return count;
}

static bool is_url(struct span address)
{
    size_t scheme = run_of(address, LETTERS DIGITS "+-.");
    return run_of(address, LETTERS) && async__begins(async__span_from(address, scheme), "://");
}

static bool is_postgresql(struct span address)
{
    return async__begins(address, "postgresql://") || async__begins(address, "postgres://");
}

bool async__store_is_built_in(const char *address)
{
    return !is_url(async__span(address)) || is_postgresql(async__span(address));
}

static const char *path_fault(struct span path)
{
    size_t word = run_of(path, LETTERS "_ ");
    if (word && async__begins(async__span_from(path, word), "="))
        return "is a list of keywords; write postgresql://user@host/database, or put ./ before a "
               "file's name";
    if (async__begins(path, "postgresql:") || async__begins(path, "postgres:") ||
        async__begins(path, "postgresql//") || async__begins(path, "postgres//") ||
        async__after_scheme(path).at || async__password_parameter(path).at)
        return use_a_url;
    if (async__harmless_length(path) < path.length && !run_of(path, "./"))
        return "looks like a part of a URL; write postgresql://user@host/database, or put ./ "
               "before a file's name";
    if (path.at[path.length - 1] == '/')
        return "is a folder; add a file's name, as in jobs.db";
    return NULL;
}

static bool has_bad_escape(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.at[i] == '%' && (text.length - i < 3 || !isxdigit((unsigned char)text.at[i + 1]) ||
                                  !isxdigit((unsigned char)text.at[i + 2]) ||
                                  async__begins(async__span_from(text, i), "%00")))
            return true;
    return false;
}

/* Takes "user:password@" off the text. Returns false if an '@' could be read in two ways. */
static bool take_user(struct span *text)
{
    struct span after = *text, user;
    if (!async__span_split(&after, '@', &user))
        return true;
    if (count_of(user, '/')) {
        const char *last = async__span_last(*text, '@');
        return !memchr(text->at, ':', (size_t)(last - text->at));
    }
    *text = after;
    return !count_of(after, '@') && !async__password_parameter(user).at;
}

static bool has_bad_port(struct span hosts)
{
    while (hosts.length) {
        struct span port, host;
        async__span_split(&hosts, ',', &port);
        if (async__begins(port, "["))
            async__span_split(&port, ']', &host);
        async__span_split(&port, ':', &host);
        if (run_of(port, DIGITS) < port.length)
            return true;
    }
    return false;
}

static bool has_bad_parameter(struct span query)
{
    while (query.length) {
        struct span parameter;
        async__span_split(&query, '&', &parameter);
        if (count_of(parameter, '=') != 1)
            return true;
    }
    return false;
}

/* libpq quotes the piece of a URL that it cannot use, and that may be a piece of a password. */
static const char *postgresql_fault(struct span rest)
{
    if (has_bad_escape(rest))
        return "has a '%' that does not begin an escape; write it as %25";
    if (!take_user(&rest))
        return "has an '@' that may or may not end a password; write any other '@' as %40, and a "
               "'/' in a password as %2F";
    struct span location, hosts;
    async__span_split(&rest, '?', &location);
    async__span_split(&location, '/', &hosts);
    if (has_bad_port(hosts))
        return "has a port that is not a number; write postgresql://user@host:5432/database";
    if (has_bad_parameter(rest))
        return "has a parameter that is not name=value; in a value, write '&' as %26 and '=' as "
               "%3D";
    return NULL;
}

const char *async__address_fault(struct span address)
{
    if (!async__span_trim(address).length)
        return "is empty; give a file's path or a postgresql:// URL";
    if (address.length > STORE_MAX_ADDRESS)
        return "is longer than 4095 bytes";
    for (size_t i = 0; i < address.length; i++)
        if ((unsigned char)address.at[i] < ' ' || address.at[i] == '\x7f')
            return "holds a control character; remove it";
    if (async__span_trim(address).length < address.length)
        return "begins or ends with a space; remove it";
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        if (async__begins(address, mistakes[i].start))
            return mistakes[i].fault;
    if (!is_url(address))
        return async__comment_start(address) < address.length
                   ? "has '#' or ';' at its start or after a space, where it would begin a "
                     "comment; choose another name"
                   : path_fault(address);
    struct span rest = address;
    if (async__take_word(&rest).length < address.length)
        return "is a URL with a space in it; write the space as %20";
    return is_postgresql(address) ? postgresql_fault(async__after_scheme(address)) : NULL;
}
