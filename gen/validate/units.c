#include "validate/units.h"

#include "validate/strings.h"
#include "validate/words.h"

#include <string.h>

static bool is_byte_count(const struct function *function, const char *name)
{
    for (size_t i = 0; i < function->parameter_count; i++)
        if (strcmp(function->parameters[i].name, name) == 0)
            return function->parameters[i].type.is_byte_count;
    return false;
}

/* Whether it is declared or named as an array of structs would be. */
static bool looks_like_several(const struct slot *slot)
{
    bool is_plural = name_has(slot->name, "s_") && !name_has(slot->name, "ss_ us_");
    return *slot->type.declared.after == '[' || is_plural ||
           name_has(slot->name, "array_ _arr_ list_ _vec _v_ table_ _children_");
}

const struct slot *likely_array_length(const struct function *function, const struct slot *slot)
{
    if (slot->type.kind != TYPE_POINTER || !looks_like_several(slot))
        return NULL;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *other = &function->parameters[i];
        if (other->type.kind == TYPE_INTEGER && could_be_length_of(function, slot, other))
            return other;
    }
    return NULL;
}

static const char *evidence_in_word(const struct function *function, const struct slot *slot,
                                    const char *word, bool is_own_member)
{
    if (strcmp(word, "sizeof") == 0)
        return "it uses sizeof";
    if (is_byte_count(function, word))
        return format("'%s' is a socklen_t", word);
    if (name_has(word, "byte_ bytes_ octets_ _cb_"))
        return format("it uses '%s'", word);
    if (!slot->type.element.is_record || looks_like_several(slot))
        return NULL;
    bool is_length_in_bytes = is_own_member || slot->type.element.is_family_address;
    if (name_has(word, "size_ sz_") || (is_length_in_bytes && name_has(word, "len_ length_")))
        return format("'%s' reads as the size of one struct", word);
    return NULL;
}

const char *evidence_of_bytes(const struct function *function, const struct slot *slot)
{
    const char *count = slot->marker.argument;
    /* A count that divides has been turned into elements. */
    if (slot->type.element.size <= 1 || strpbrk(count, "/%") || strstr(count, ">>"))
        return NULL;
    if (slot->type.element.is_socket_address)
        return "a socket address is measured in bytes";
    const char *previous = "";
    for (const char *at = count; *at;) {
        size_t length = word_length(at);
        const char *word = copy_text(at, length);
        at += length ? length : 1;
        /* Skip the `a` of a.b or a->b, and the type in a cast such as (size_t). */
        bool is_term =
            is_identifier(word) && !name_has(word, "_t_") && *at != '.' && !starts_with(at, "->");
        const char *evidence =
            is_term ? evidence_in_word(function, slot, word,
                                       strcmp(previous, slot->name) == 0 && *previous)
                    : NULL;
        if (evidence)
            return evidence;
        previous = length ? word : previous;
    }
    return NULL;
}
