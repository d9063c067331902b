#include "model/count.h"

#include "model/names.h"

#include <string.h>

enum level {
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_FACTOR
};

static const struct operation {
    const char *token, *function;
    enum level level;
} operations[] = {
    {"<<", "async_stub_shift_left", LEVEL_SHIFT}, {">>", "async_stub_shift_right", LEVEL_SHIFT},
    {"+", "async_stub_add", LEVEL_SUM},           {"-", "async_stub_subtract", LEVEL_SUM},
    {"*", "async_stub_multiply", LEVEL_PRODUCT},  {"/", "async_stub_divide", LEVEL_PRODUCT},
    {"%", "async_stub_remainder", LEVEL_PRODUCT},
};

struct parser {
    struct function *function;
    const struct slot *user;
    const char *at;
    unsigned depth;
    const char *why;
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static const char *fail(struct parser *parser, const char *why)
{
    parser->why = why;
    return NULL;
}

static const char *unexpected(struct parser *parser)
{
    if (!*parser->at)
        return fail(parser, "it ends too soon");
    return fail(parser, format("'%s' is not understood", parser->at));
}

/* Just past the calls, subscripts and members at `at`. */
static const char *skip_suffixes(const char *at)
{
    for (;;) {
        const char *next = skip_spaces(at);
        if (*next == '(' || *next == '[') {
            at = skip_brackets(next);
        } else if (*next == '.' || strncmp(next, "->", 2) == 0) {
            next = skip_spaces(next + (*next == '.' ? 1 : 2));
            at = next + word_length(next);
        } else {
            return at;
        }
    }
}

static const char *parse_term(struct parser *parser)
{
    const char *start = parser->at;
    if (*parser->at == '(')
        parser->at = skip_brackets(parser->at);
    for (;;) {
        parser->at += strspn(parser->at, " *");
        size_t length = word_length(parser->at);
        if (!length)
            return unexpected(parser);
        bool is_sizeof = length == strlen("sizeof") && strncmp(parser->at, "sizeof", length) == 0;
        parser->at += length;
        if (!is_sizeof || *skip_spaces(parser->at) == '(')
            break;
    }
    parser->at = skip_suffixes(parser->at);
    const char *term = copy_text(start, (size_t)(parser->at - start));
    return format("ASYNC_STUB_TERM(%s)",
                  rename_parameters(parser->function, parser->user, term, COUNT_FRAME "->"));
}

static const char *parse(struct parser *parser, enum level level);

static const char *parse_factor(struct parser *parser)
{
    parser->at = skip_spaces(parser->at);
    if (*parser->at == '-')
        return fail(parser, "it has a negative term");
    if (*parser->at != '(')
        return parse_term(parser);
    const char *after = skip_spaces(skip_brackets(parser->at));
    if (*after == '(')
        return fail(parser, "a cast would hide an overflow in the brackets after it");
    if (word_length(after))
        return parse_term(parser);

    if (++parser->depth > MAX_NESTING)
        return fail(parser, format("its brackets nest more than %d deep", MAX_NESTING));
    parser->at++;
    const char *inner = parse(parser, LEVEL_SHIFT);
    if (inner && *parser->at != ')')
        return unexpected(parser);
    parser->at += inner != NULL;
    parser->depth--;
    return inner;
}

static const struct operation *take_operation(struct parser *parser, enum level level)
{
    parser->at = skip_spaces(parser->at);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        size_t length = strlen(operations[i].token);
        if (operations[i].level == level && strncmp(parser->at, operations[i].token, length) == 0) {
            parser->at += length;
            return &operations[i];
        }
    }
    return NULL;
}

static const char *parse(struct parser *parser, enum level level)
{
    if (level == LEVEL_FACTOR)
        return parse_factor(parser);
    enum level tighter = (enum level)(level + 1);
    const char *left = parse(parser, tighter);
    while (left) {
        const struct operation *operation = take_operation(parser, level);
        if (!operation)
            break;
        const char *right = parse(parser, tighter);
        left = right ? format("%s(%s, %s)", operation->function, left, right) : NULL;
    }
    return left;
}

static bool brackets_match(const char *count)
{
    char open[MAX_COUNT_LENGTH];
    size_t depth = 0;
    for (const char *at = count; *at; at++) {
        if (*at == '(' || *at == '[')
            open[depth++] = *at == '(' ? ')' : ']';
        else if ((*at == ')' || *at == ']') && (!depth || open[--depth] != *at))
            return false;
    }
    return depth == 0;
}

/* Why the text cannot be a count, going by its characters alone; NULL if it may be one. */
static const char *objection(const char *count)
{
    static const char *const banned[] = {"++", "--", "/*", "//", "<%", "%>", "<:", ":>", "%:"};
    if (!*skip_spaces(count))
        return "it is empty";
    if (strlen(count) > MAX_COUNT_LENGTH)
        return format("it is longer than %d bytes", MAX_COUNT_LENGTH);
    for (const char *at = count; *at; at++) {
        if (!word_length(at) && !strchr(" ()[].,+-*/%<>&", *at))
            return *at > ' ' && *at <= '~' ? format("it uses '%c'", *at)
                                           : "it has a control character";
    }
    for (size_t i = 0; i < COUNT_OF(banned); i++)
        if (strstr(count, banned[i]))
            return format("it uses '%s'", banned[i]);
    return brackets_match(count) ? NULL : "its brackets do not match";
}

const char *count_translate(struct function *function, const struct slot *user, const char *count,
                            const char **why)
{
    struct parser parser = {function, user, count, 0, objection(count)};
    const char *translated = parser.why ? NULL : parse(&parser, LEVEL_SHIFT);
    if (translated && *parser.at)
        translated = unexpected(&parser);
    *why = parser.why;
    return translated;
}
