#include "jobs/text.h"

#include "store/utf8.h"

#include <inttypes.h>
#include <langinfo.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

struct character {
    uint32_t code;
    size_t length; /* in bytes */
    bool is_valid; /* otherwise it is one byte, and that is its code */
};

static struct character character_at(struct stored_text text, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes + at;
    size_t length = utf8_character(text.bytes + at, text.length - at);
    if (length <= 1)
        return (struct character){bytes[0], 1, length == 1};
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (bytes[i] & 0x3fU);
    return (struct character){code, length, true};
}

/* Besides C0 and C1, these are the characters that hide, break a line or change its direction. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
           (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2060 && code <= 0x206f) || code == 0xfeff;
}

/* Negative if it must be escaped. */
static int width_of(struct character character)
{
    if (!character.is_valid || is_control(character.code))
        return -1;
    if (character.length == 1)
        return 1;
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? wcwidth((wchar_t)character.code) : -1;
}

struct stored_text text_of(const char *string)
{
    return (struct stored_text){string, string ? strlen(string) : 0};
}

size_t write_for_terminal(FILE *out, struct stored_text text, size_t most)
{
    size_t columns = 0;
    for (size_t at = 0; at < text.length;) {
        struct character character = character_at(text, at);
        int width = width_of(character);
        size_t more = width < 0 ? character.length * strlen("\\xNN") : (size_t)width;
        if (more > most - columns) {
            if (out)
                fputs("...", out);
            return columns + strlen("...");
        }
        for (size_t i = 0; out && i < character.length; i++) {
            if (width < 0)
                fprintf(out, "\\x%02x", (unsigned char)text.bytes[at + i]);
            else
                putc(text.bytes[at + i], out);
        }
        columns += more;
        at += character.length;
    }
    return columns;
}

void write_json_string(FILE *out, struct stored_text text)
{
    if (!text.bytes) {
        fputs("null", out);
        return;
    }
    putc('"', out);
    for (size_t at = 0; at < text.length;) {
        struct character character = character_at(text, at);
        if (!character.is_valid)
            fprintf(out, "\\\\x%02" PRIx32, character.code);
        else if (is_control(character.code))
            fprintf(out, "\\u%04" PRIx32, character.code);
        else if (character.code == '"' || character.code == '\\')
            fprintf(out, "\\%c", text.bytes[at]);
        else
            fwrite(text.bytes + at, 1, character.length, out);
        at += character.length;
    }
    putc('"', out);
}

struct short_text count_text(uint64_t count)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRIu64, count);
    return out;
}

struct short_text date_text(int64_t date)
{
    struct short_text out;
    time_t seconds = (time_t)(date / 1000000);
    struct tm parts;
    if (!gmtime_r(&seconds, &parts) || !strftime(out.text, sizeof out.text, "%FT%TZ", &parts))
        snprintf(out.text, sizeof out.text, "%" PRId64, date);
    return out;
}

struct short_text age_text(int64_t age)
{
    struct short_text out;
    int64_t seconds = age / 1000000, minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        snprintf(out.text, sizeof out.text, "%" PRId64 "d%" PRId64 "h", hours / 24, hours % 24);
    else if (hours)
        snprintf(out.text, sizeof out.text, "%" PRId64 "h%" PRId64 "m", hours, minutes % 60);
    else if (minutes)
        snprintf(out.text, sizeof out.text, "%" PRId64 "m%" PRId64 "s", minutes, seconds % 60);
    else
        snprintf(out.text, sizeof out.text, "%" PRId64 "s", seconds);
    return out;
}
