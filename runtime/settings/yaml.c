#include "yaml.h"

#include "keys.h"

#include <string.h>

static bool begins(struct span line, const char *start)
{
    return line.length >= strlen(start) && memcmp(line.at, start, strlen(start)) == 0;
}

static bool is_key(struct span name)
{
    const char *dot = async__span_last(name, '.');
    struct span last = dot ? async__span_from(name, (size_t)(dot + 1 - name.at)) : name;
    return async__key_find_spring(name) || async__key_find(last) ||
           async__policy_key_find(last, POLICY_OF_FUNCTION) != POLICY_FIELD_COUNT;
}

/* Whether the line is "name:" or "name: {...", where the name is not one of our keys. */
static bool opens_mapping(struct span line, bool next_is_deeper)
{
    const char *colon = memchr(line.at, ':', line.length);
    if (!colon || line.at[0] == '[')
        return false;
    struct span name = {line.at, (size_t)(colon - line.at)};
    struct span value = async__span_trim(async__span_from(line, name.length + 1));
    return !memchr(name.at, '=', name.length) && !is_key(async__span_trim(name)) &&
           (value.length ? value.at[0] == '{' : next_is_deeper);
}

unsigned async__yaml_line(struct span text)
{
    struct span previous = {text.at, 0};
    size_t previous_indent = 0;
    unsigned previous_number = 0;
    for (unsigned number = 1; text.length; number++) {
        const char *start = text.at;
        struct span line = async__take_line(&text);
        if (!line.length)
            continue;
        size_t indent = (size_t)(line.at - start);
        if (previous.length && previous.at[previous.length - 1] == ':' &&
            (begins(line, "- ") || opens_mapping(previous, indent > previous_indent)))
            return previous_number;
        if (opens_mapping(line, false) ||
            (!previous.length &&
             (begins(line, "%YAML") || (line.length == 3 && begins(line, "---")))))
            return number;
        previous = line;
        previous_indent =
            begins((struct span){start, indent}, "\xef\xbb\xbf") ? indent - 3 : indent;
        previous_number = number;
    }
    return 0;
}
