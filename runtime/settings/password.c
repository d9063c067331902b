#include "password.h"

#include "settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHOWN = 100 /* bytes */
};

static const char *find(struct span text, const char *part)
{
    return text.length ? memmem(text.at, text.length, part, strlen(part)) : NULL;
}

static struct span from(struct span text, const char *start)
{
    return async__span_from(text, (size_t)(start - text.at));
}

/* Takes one byte off a text that is not empty, decoding "%70" as 'p'. */
static char take_decoded(struct span *text)
{
    const char *at = text->at;
    bool is_escape = text->length >= 3 && at[0] == '%' && isxdigit((unsigned char)at[1]) &&
                     isxdigit((unsigned char)at[2]);
    *text = async__span_from(*text, is_escape ? 3 : 1);
    if (!is_escape)
        return at[0];
    return (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
}

/* What follows the first "password" that one of `endings` follows. Its `at` is NULL if none. */
static struct span after_keyword(struct span text, const char *endings)
{
    static const char keyword[] = "password";
    char window[sizeof keyword - 1] = "";
    while (text.length) {
        char next = take_decoded(&text);
        if (next && strchr(endings, next) &&
            async__same_letters((struct span){window, sizeof window}, keyword))
            return text;
        memmove(window, window + 1, sizeof window - 1);
        window[sizeof window - 1] = next;
    }
    return (struct span){0};
}

/* From the first ':' to the last '@', since a password may hold either, and '/', '?' or '#'. */
static struct span user_password(struct span text)
{
    const char *colon = find(text, ":");
    const char *sign = colon ? async__span_last(text, '@') : NULL;
    if (!sign || sign < colon)
        return (struct span){0};
    return (struct span){colon + 1, (size_t)(sign - colon - 1)};
}

size_t async__harmless_length(struct span text)
{
    const char *slash = find(text, ":/");
    const char *starts[] = {
        slash ? slash + (find(text, "://") == slash ? 3 : 2) : NULL,
        user_password(text).at,
        after_keyword(text, "=: \t").at,
    };
    size_t length = text.length;
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts[i] && (size_t)(starts[i] - text.at) < length)
            length = (size_t)(starts[i] - text.at);
    return length;
}

int async__shown_length(struct span text)
{
    size_t length = async__harmless_length(text);
    return length < MAX_SHOWN ? (int)length : MAX_SHOWN;
}

struct span async__after_scheme(struct span text)
{
    const char *mark = find(text, "://");
    return mark ? from(text, mark + 3) : (struct span){0};
}

/* An '&' that no "name=" follows is taken to be part of the value before it. */
static bool starts_parameter(struct span text)
{
    size_t end = 1;
    while (end < text.length && (isalnum((unsigned char)text.at[end]) || text.at[end] == '_'))
        end++;
    return text.at[0] == '&' && end > 1 && end < text.length && text.at[end] == '=';
}

struct span async__password_parameter(struct span text)
{
    struct span rest = after_keyword(text, "="), value = {rest.at, 0};
    while (value.length < rest.length && !starts_parameter(async__span_from(rest, value.length)))
        value.length++;
    return value;
}

/* The first password parameter that is not empty. */
static struct span next_parameter(struct span text)
{
    struct span value = async__password_parameter(text);
    while (value.at && !value.length)
        value = async__password_parameter(from(text, value.at));
    return value;
}

bool async__has_password(struct span text)
{
    struct span rest = async__after_scheme(text);
    return user_password(rest).length || next_parameter(rest).length;
}

static bool covers(struct span span, const char *at)
{
    return span.length && at >= span.at && at < span.at + span.length;
}

static void blot(struct span password, const char *text, char *copy)
{
    if (password.length)
        memset(copy + (password.at - text), '*', password.length);
}

/* Takes the next line, and returns what follows its key and value. A heading has neither. */
static struct span take_all_but_setting(struct span *text)
{
    struct span same = *text, line = async__take_whole_line(text);
    struct span setting = async__take_line(&same);
    return !setting.length || *setting.at == '[' ? line : from(line, setting.at + setting.length);
}

void async__settings_blot_passwords(const struct settings_source *source, char *copy)
{
    memcpy(copy, source->text, source->length);
    for (struct span rest = {source->text, source->length}; rest.length;) {
        for (struct span line = take_all_but_setting(&rest); line.length;) {
            struct span word = async__take_word(&line), url = async__after_scheme(word);
            blot(user_password(url), source->text, copy);
            for (struct span value = next_parameter(url); value.at;
                 value = next_parameter(from(word, value.at + value.length)))
                blot(value, source->text, copy);
        }
    }
}

void async__settings_write_store(const char *address, FILE *out)
{
    struct span text = async__span(address), rest = async__after_scheme(text);
    struct span user = user_password(rest), parameter = next_parameter(rest);
    bool was_hidden = false;
    for (const char *at = address; *at; at++) {
        if (parameter.length && at == parameter.at + parameter.length)
            parameter = next_parameter(from(text, at));
        bool is_hidden = covers(user, at) || covers(parameter, at);
        if (!is_hidden)
            fputc(*at, out);
        else if (!was_hidden)
            fputs("***", out);
        was_hidden = is_hidden;
    }
}
