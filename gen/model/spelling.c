#include "model/spelling.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte > 127;
}

size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_byte(text[length]))
        length++;
    return length;
}

bool is_identifier(const char *text)
{
    return *text && !isdigit((unsigned char)*text) && !text[word_length(text)];
}

const char *skip_brackets(const char *open)
{
    size_t depth = 0;
    for (const char *at = open; *at; at++) {
        if (*at == '(' || *at == '[')
            depth++;
        else if ((*at == ')' || *at == ']') && --depth == 0)
            return at + 1;
    }
    return NULL;
}

static bool word_is(const char *text, const char *word)
{
    return starts_with(text, word) && !is_word_byte(text[strlen(word)]);
}

/* How clang prints ASYNC_FUTURE(T), before and after "(T)". */
static const char future_head[] = "typeof(typeof";
static const char future_tail[] = " (**)(async__tag *))";

static bool is_future(const char *text)
{
    if (!starts_with(text, future_head))
        return false;
    const char *tail = skip_brackets(text + strlen(future_head));
    return tail && starts_with(tail, future_tail);
}

/* Respells the words that only clang, or only C, knows. */
static const char *portable(const char *printed)
{
    static const char *const words[][2] = {
        {"_Bool", "bool"},         {"restrict", "__restrict"},
        {"typeof", "__typeof__"},  {"typeof_unqual", "__typeof_unqual__"},
        {"_Nonnull", ""},          {"_Nullable", ""},
        {"_Null_unspecified", ""},
    };
    struct text text = {0};
    size_t open_futures = 0;
    for (const char *at = printed; *at;) {
        if (is_future(at)) {
            text_put(&text, "ASYNC_FUTURE");
            at += strlen(future_head);
            open_futures++;
            continue;
        }
        if (open_futures && starts_with(at, future_tail)) {
            at += strlen(future_tail);
            open_futures--;
            continue;
        }
        size_t length = is_word_byte(*at) ? word_length(at) : 1;
        size_t word = 0;
        while (word < COUNT_OF(words) && !word_is(at, words[word][0]))
            word++;
        if (word < COUNT_OF(words))
            text_put(&text, words[word][1]);
        else
            text_add(&text, at, length);
        at += length;
    }
    return text_string(&text);
}

static bool takes_brackets(const char *word)
{
    return word_is(word, "__typeof__") || word_is(word, "__typeof_unqual__") ||
           word_is(word, "ASYNC_FUTURE") || word_is(word, "__attribute__") ||
           word_is(word, "_Atomic") || word_is(word, "_BitInt");
}

/* Where a declaration would have its name: after the specifiers and every pointer. */
static const char *name_position(const char *type)
{
    const char *at = type;
    while (*at == ' ' || *at == '*' || is_word_byte(*at) || starts_with(at, "(*")) {
        const char *word = at;
        at += is_word_byte(*at) ? word_length(at) : 1;
        const char *open = at + strspn(at, " ");
        if (takes_brackets(word) && *open == '(' && skip_brackets(open))
            at = skip_brackets(open);
    }
    return at;
}

static const char *trimmed(const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    return copy_text(text, length);
}

/* clang prints a callback's parameters without the names that their array bounds may use. */
static const char *without_inner_bounds(const char *after)
{
    struct text text = {0};
    size_t lists = 0;
    for (const char *at = after; *at;) {
        const char *end = *at == '[' ? skip_brackets(at) : NULL;
        if (end && lists && at[1 + strspn(at + 1, "0123456789")] != ']')
            text_put(&text, "[*]");
        else
            text_add(&text, at, end ? (size_t)(end - at) : 1);
        if (*at == '(')
            lists++;
        else if (*at == ')' && lists)
            lists--;
        at = end ? end : at + 1;
    }
    return text_string(&text);
}

struct spelling spelling_parse(const char *printed)
{
    const char *type = portable(printed);
    const char *name = name_position(type);
    return (struct spelling){trimmed(type, (size_t)(name - type)), without_inner_bounds(name)};
}

static const char *skip_qualifiers(const char *text)
{
    text += strspn(text, " ");
    while (word_is(text, "const") || word_is(text, "volatile") || word_is(text, "__restrict")) {
        text += word_length(text);
        text += strspn(text, " ");
    }
    return text;
}

struct spelling spelling_unqualified(struct spelling type)
{
    const char *star = strrchr(type.before, '*');
    if (star && !*skip_qualifiers(star + 1))
        type.before = copy_text(type.before, (size_t)(star + 1 - type.before));
    else
        type.before = skip_qualifiers(type.before);
    return type;
}

/* What must stand between `before` and a name or a star. */
static const char *gap_after(const char *before)
{
    return *before && before[strlen(before) - 1] == '*' ? "" : " ";
}

struct spelling spelling_pointer_to(struct spelling type)
{
    const char *gap = gap_after(type.before);
    if (*type.after == '[' || *type.after == '(')
        return (struct spelling){format("%s%s(*", type.before, gap), format(")%s", type.after)};
    return (struct spelling){format("%s%s*", type.before, gap), type.after};
}

struct spelling spelling_element(struct spelling array, const char **bound)
{
    const char *end = *array.after == '[' ? skip_brackets(array.after) : NULL;
    *bound = "";
    if (!end)
        return array;
    const char *start = skip_qualifiers(array.after + 1);
    if (word_is(start, "static"))
        start = skip_qualifiers(start + word_length(start));
    *bound = trimmed(start, (size_t)(end - 1 - start));
    return (struct spelling){array.before, end};
}

const char *spelling_declare(struct spelling type, const char *name)
{
    return format("%s%s%s%s", type.before, gap_after(type.before), name, type.after);
}

const char *spelling_name(struct spelling type)
{
    return format("%s%s", type.before, type.after);
}
