#include "codec/screen.h"

#include "codec/format.h"
#include "codec/numeral.h"
#include "codec/place.h"
#include "codec/text.h"
#include "store/utf8.h"

enum {
    SAFE_DIGITS = 18, /* any integer of this many fits an int64_t */
    UNICODE_ESCAPE = sizeof "\\u0000" - 1
};

struct screen {
    const char *start, *at, *end;
    const char *copied; /* the text before this is in the copy */
    size_t values;
    struct screened *result;
    struct async_reason *reason;
};

static int screen_value(struct screen *screen, const struct place *place, int depth);

static size_t left(const struct screen *screen)
{
    return (size_t)(screen->end - screen->at);
}

/* Brings the copy up to date, so that something can be inserted. */
static struct buffer *catch_up(struct screen *screen)
{
    buffer_add(&screen->result->copy, screen->copied, (size_t)(screen->at - screen->copied));
    screen->copied = screen->at;
    return &screen->result->copy;
}

static int expected(const struct screen *screen, const struct place *place, const char *what)
{
    if (!left(screen))
        return MISMATCH(screen->reason, place, "not valid JSON: expected %s, but the text ends",
                        what);
    return MISMATCH(screen->reason, place,
                    "not valid JSON: expected %s at byte %td, but found `%s`", what,
                    screen->at - screen->start + 1, async__excerpt(screen->at, left(screen)).text);
}

static bool accept(struct screen *screen, const char *word)
{
    size_t length = strlen(word);
    if (left(screen) < length || memcmp(screen->at, word, length) != 0)
        return false;
    screen->at += length;
    return true;
}

static void skip_space(struct screen *screen)
{
    while (left(screen) && (*screen->at == ' ' || *screen->at == '\n' || *screen->at == '\r' ||
                            *screen->at == '\t'))
        screen->at++;
}

static bool accept_mark(struct screen *screen, char mark)
{
    skip_space(screen);
    bool is_there = left(screen) && *screen->at == mark;
    screen->at += is_there;
    return is_there;
}

/* The code unit of the \uXXXX that lies `offset` bytes ahead, or -1. */
static long code_unit(const struct screen *screen, size_t offset)
{
    if (left(screen) < offset + UNICODE_ESCAPE || memcmp(screen->at + offset, "\\u", 2) != 0)
        return -1;
    long unit = 0;
    for (size_t i = 2; i < UNICODE_ESCAPE; i++) {
        int digit = async__hex_digit(screen->at[offset + i]);
        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

static int screen_surrogates(struct screen *screen, const struct place *place, long high)
{
    long low = code_unit(screen, UNICODE_ESCAPE);
    if (high >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return MISMATCH(screen->reason, place, "%.6s is a lone surrogate", screen->at);
    long code = 0x10000 + (high - 0xd800) * 0x400 + (low - 0xdc00);
    unsigned char bytes[] = {
        (unsigned char)(0xf0 | code >> 18), (unsigned char)(0x80 | (code >> 12 & 0x3f)),
        (unsigned char)(0x80 | (code >> 6 & 0x3f)), (unsigned char)(0x80 | (code & 0x3f))};
    buffer_add(catch_up(screen), bytes, sizeof bytes);
    screen->copied = screen->at += 2 * UNICODE_ESCAPE;
    screen->result->content += sizeof bytes;
    return 0;
}

static int screen_escape(struct screen *screen, const struct place *place)
{
    if (left(screen) > 1 && screen->at[1] && strchr("\"\\/bfnrt", screen->at[1])) {
        screen->at += 2;
        screen->result->content++;
        return 0;
    }
    long unit = code_unit(screen, 0);
    if (unit < 0)
        return expected(screen, place, "an escape sequence");
    if (unit == 0)
        return MISMATCH(screen->reason, place, "a string or a name may not hold a NUL");
    if (unit >= 0xd800 && unit <= 0xdfff)
        return screen_surrogates(screen, place, unit);
    screen->at += UNICODE_ESCAPE;
    screen->result->content += unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    return 0;
}

/* This starts after the opening quote. */
static int screen_string(struct screen *screen, const struct place *place)
{
    int error = 0;
    while (!error && !accept(screen, "\"")) {
        size_t length = async__plain_span(screen->at, left(screen));
        if (!length) {
            if (!left(screen) || (unsigned char)*screen->at < 0x20)
                return expected(screen, place, "a closing quote");
            if (*screen->at == '\\')
                error = screen_escape(screen, place);
            else if (!(length = utf8_character(screen->at, left(screen))))
                return expected(screen, place, "UTF-8");
        }
        screen->at += length;
        screen->result->content += length;
    }
    return error;
}

static int screen_number(struct screen *screen, const struct place *place)
{
    struct numeral numeral;
    size_t length = async__numeral_scan(screen->at, left(screen), &numeral);
    if (!length || numeral.is_hex)
        return expected(screen, place, "a value");
    if (length > NUMERAL_MAX_LENGTH)
        return MISMATCH(screen->reason, place, "a number may have at most %d characters",
                        NUMERAL_MAX_LENGTH);
    screen->at += length;
    if (numeral.is_digits &&
        (numeral.whole_length > SAFE_DIGITS || (numeral.is_negative && *numeral.whole == '0')))
        buffer_add_text(catch_up(screen), SCREEN_SUFFIX);
    return 0;
}

static int screen_member(struct screen *screen, const struct place *place, size_t index, int depth)
{
    if (!accept_mark(screen, '"'))
        return expected(screen, place, "a name in double quotes");
    const char *name = screen->at;
    async__buffer_add_decimal(catch_up(screen), index);
    buffer_add_char(&screen->result->copy, ':');
    int error = screen_string(screen, place);
    if (error)
        return error;
    struct place inner = {place, name, (size_t)(screen->at - 1 - name)};
    return accept_mark(screen, ':') ? screen_value(screen, &inner, depth)
                                    : expected(screen, &inner, "a colon");
}

static int screen_container(struct screen *screen, const struct place *place, char closer,
                            int depth)
{
    if (depth > FORMAT_MAX_DEPTH)
        return MISMATCH(screen->reason, place, FORMAT_TOO_DEEP, FORMAT_MAX_DEPTH);
    if (depth > screen->result->depth)
        screen->result->depth = depth;
    for (size_t index = 0; !accept_mark(screen, closer); index++) {
        if (index && !accept_mark(screen, ','))
            return expected(screen, place, closer == '}' ? "a comma or }" : "a comma or ]");
        int error = closer == '}'
                        ? screen_member(screen, place, index, depth)
                        : screen_value(screen, &(struct place){place, NULL, index}, depth);
        if (error)
            return error;
    }
    return 0;
}

static int screen_value(struct screen *screen, const struct place *place, int depth)
{
    bool is_object = accept_mark(screen, '{');
    screen->result->content++;
    if ((screen->values += is_object ? FORMAT_OBJECT_WEIGHT : 1) > FORMAT_MAX_VALUES)
        return MISMATCH(screen->reason, place, FORMAT_TOO_MANY, FORMAT_MAX_VALUES,
                        FORMAT_OBJECT_WEIGHT);
    if (is_object || accept(screen, "["))
        return screen_container(screen, place, is_object ? '}' : ']', depth + 1);
    if (accept(screen, "\""))
        return screen_string(screen, place);
    if (accept(screen, "true") || accept(screen, "false") || accept(screen, "null"))
        return 0;
    return screen_number(screen, place);
}

int async__screen(const char *json, size_t length, struct screened *screened,
                  struct async_reason *reason)
{
    *screened = (struct screened){.copy.most = SIZE_MAX / 2};
    if (length > CODEC_MAX_TEXT)
        return MISMATCH(reason, NULL, FORMAT_TOO_LONG, CODEC_MAX_TEXT);
    if (length == 0)
        return MISMATCH(reason, NULL, "not valid JSON: the text is empty");
    struct screen screen = {
        .start = json, .at = json, .end = json + length, .result = screened, .reason = reason};
    accept(&screen, "\xef\xbb\xbf");
    skip_space(&screen);
    screen.copied = screen.at;
    int error = screen_value(&screen, NULL, 0);
    if (error)
        return error;
    buffer_add_char(catch_up(&screen), '\0');
    skip_space(&screen);
    if (left(&screen))
        return expected(&screen, NULL, "the end of the text");
    return screened->copy.state == BUFFER_WHOLE ? 0 : NO_MEMORY(reason);
}
