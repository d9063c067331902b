#include "model/model.h"

#include <ctype.h>
#include <string.h>

static bool is_plain_string(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->element.is_char && type->element.is_const &&
           !type->element.is_row && !type->bound;
}

/* The name in lower case, with its words between underscores: "nByte2" gives "_n_byte_". */
static const char *words_of(const char *name)
{
    struct text words = {0};
    text_put(&words, "_");
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            text_put(&words, "_");
        char letter = (char)(isalpha((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
        text_add(&words, &letter, 1);
    }
    text_put(&words, "_");
    return text_string(&words);
}

static bool sounds_like_length(const char *name)
{
    static const char *const signs[] = {"len_",    "length", "size_", "siz_",   "sz_",
                                        "_count_", "_cnt_",  "byte_", "bytes_", "chars_",
                                        "_nchar_", "_n_",    "_cb_",  "_cch_"};
    const char *words = words_of(name);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(words, signs[i]))
            return true;
    return false;
}

const struct slot *slot_apparent_length(const struct function *function, const struct slot *slot)
{
    if (slot == &function->result || slot + 1 == function->parameters + function->parameter_count ||
        !is_plain_string(&slot->type))
        return NULL;
    const struct slot *next = slot + 1;
    if (next->type.kind == TYPE_INTEGER && (next->type.is_size || sounds_like_length(next->name)))
        return next;
    return NULL;
}

enum carry slot_carry(const struct function *function, const struct slot *slot)
{
    static const enum carry marked[] = {
        [MARKER_COPY] = CARRY_COPY,     [MARKER_STRING] = CARRY_STRING,
        [MARKER_BORROW] = CARRY_BORROW, [MARKER_STATIC] = CARRY_STATIC,
        [MARKER_OWN] = CARRY_OWN,       [MARKER_SHARED] = CARRY_SHARED,
    };
    if (marker_is_lifetime(slot->marker))
        return marked[slot->marker.kind];
    if (slot->type.kind == TYPE_FUTURE)
        return CARRY_FUTURE;
    if (!slot->type.holds_pointer)
        return CARRY_VALUE;
    if (slot != &function->result && is_plain_string(&slot->type) &&
        !slot_apparent_length(function, slot))
        return CARRY_STRING;
    return CARRY_UNKNOWN;
}

const char *slot_title(const struct function *function, const struct slot *slot)
{
    if (slot == &function->result)
        return "the result";
    if (*slot->name)
        return format("parameter '%s'", slot->name);
    return format("parameter %td", slot - function->parameters + 1);
}

struct slot *function_slot(struct function *function, size_t index)
{
    return index < function->parameter_count ? &function->parameters[index] : &function->result;
}

bool function_is_proxied(const struct function *function)
{
    if (function->result.type.kind != TYPE_VOID)
        return function->result.type.kind == TYPE_FUTURE;
    for (size_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].marker.kind == MARKER_BORROW)
            return false;
    return true;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *header_stem(const char *path)
{
    const char *name = base_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? copy_text(name, (size_t)(dot - name)) : name;
}
