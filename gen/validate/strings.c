#include "validate/strings.h"

#include "validate/words.h"

#include <string.h>

/* Names of integers: a length, a number of things, and what may be a length beside plain text. */
static const char lengths[] =
    "len_ length size_ siz_ sz_ byte_ bytes_ octet chars_ _nchar_ _n_ _l_ "
    "_nb_ _ln_ _cb_ _cch_";
static const char counts[] = "count_ _cnt_ _num_ _number_of_ _nr_ _nmemb_ _nelem _nitem _nread_ "
                             "_nwrit";
static const char amounts[] = "_amount_ _amt_ _width_ _max _limit_ _cap_ _capacity_ _used_ _avail "
                              "_remain _left_ _total_ _extent_ _span_ _end_ _stop_ _last_ _offset_ "
                              "_off_ _pos_ bits_ _digits_ _many_ _k_ _m_ _w_ _nc_ _cc_";

/* Names of pointers: raw memory, any text, what always ends with a NUL, and the ends of a range. */
static const char buffers[] =
    "data_ buf_ buff_ buffer_ _bytes_ _octets_ _blob_ _payload_ _raw_ "
    "_mem_ _memory_ _chunk_ _block_ _packet_ _p_ _ptr_ _begin_ _beg_ _start_ _pkt_ "
    "_pixels_ _bits_ _bitmap_ _samples_";
static const char texts[] =
    "_s_ _d_ _z_ str_ _string_ _text_ _txt_ _chars_ _key_ _value_ _val_ _msg_ "
    "_message_ _line_ _word_ _token_ _in_ _input_ _src_ _source_ _body_ "
    "_content";
static const char terminated[] =
    "path_ name_ _file_ _dir_ _url_ _uri_ _host_ _format_ _fmt_ _mode_";
static const char ends[] =
    "end_ _endp _e_ _last_ _stop_ _limit_ _lim_ _finish_ _past_ _tail_ _until_ "
    "_hi_ _q_";

bool may_be_string(const struct function *function, const struct slot *slot)
{
    const struct type *type = &slot->type;
    return slot != &function->result && points_to_char(type) && type->element.is_const &&
           !type->bound;
}

/* As key_len, keylen, nKey and nkey are named after key. */
static bool is_named_after(const struct slot *integer, const struct slot *pointer)
{
    static const char *const patterns[][2] = {{"n", ""},   {"", "l"},    {"", "n"},
                                              {"", "len"}, {"", "size"}, {"", "sz"}};
    if (!*pointer->name)
        return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (strcasecmp(integer->name,
                       format("%s%s%s", patterns[i][0], pointer->name, patterns[i][1])) == 0)
            return true;
    return strlen(pointer->name) > 1 && strstr(words_of(integer->name), words_of(pointer->name)) &&
           (name_has(integer->name, lengths) || name_has(integer->name, counts));
}

static bool is_named_after_another(const struct function *function, const struct slot *integer)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *other = &function->parameters[i];
        if (other != integer && other->type.kind == TYPE_POINTER && is_named_after(integer, other))
            return true;
    }
    return false;
}

enum likeness {
    UNLIKE,
    SOMEWHAT_LIKE,
    VERY_LIKE
};

/* An enum or a struct can give a length too, but seldom does. */
static bool could_give_length(const struct function *function, const struct slot *text,
                              const struct slot *other)
{
    if (is_named_after(other, text))
        return true;
    return !is_named_after_another(function, other) &&
           (name_has(other->name, lengths) ||
            (other->type.kind == TYPE_RECORD && name_has(text->name, buffers)));
}

static enum likeness likeness_to_length(const struct function *function, const struct slot *text,
                                        const struct slot *other)
{
    const struct type *type = &other->type;
    bool is_value = type->kind == TYPE_INTEGER;
    if (marker_orders(other->ordering_marker))
        return UNLIKE;
    if ((type->is_integral && !is_value) || type->kind == TYPE_RECORD)
        return could_give_length(function, text, other) ? SOMEWHAT_LIKE : UNLIKE;
    if (!is_value && !(type->kind == TYPE_POINTER && type->element.is_integer &&
                       !type->element.is_character && !marker_counts(other->marker)))
        return UNLIKE;
    if (is_named_after(other, text))
        return VERY_LIKE;
    if (is_named_after_another(function, other))
        return UNLIKE;
    if (name_has(other->name, lengths))
        return VERY_LIKE;
    if (type->is_size || type->element.is_size || name_has(other->name, counts))
        return name_has(text->name, buffers) ? VERY_LIKE : SOMEWHAT_LIKE;
    bool is_vague = !*text->name || name_has(text->name, texts);
    return is_value && (!*other->name || name_has(text->name, buffers) ||
                        (is_vague && name_has(other->name, amounts)))
               ? SOMEWHAT_LIKE
               : UNLIKE;
}

bool could_be_length_of(const struct function *function, const struct slot *pointer,
                        const struct slot *other)
{
    return likeness_to_length(function, pointer, other) != UNLIKE;
}

static struct doubt doubt_of_length(const struct function *function, const struct slot *slot)
{
    const struct slot *length = NULL;
    enum likeness best = UNLIKE;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *other = &function->parameters[i];
        enum likeness likeness = likeness_to_length(function, slot, other);
        if (likeness > best || (likeness && likeness == best && other == slot + 1)) {
            best = likeness;
            length = other;
        }
    }
    if (!length)
        return (struct doubt){0};
    /* In (path, buffer, size), the size is more likely the buffer's. */
    bool is_anothers = length > slot + 1 && length[-1].type.kind == TYPE_POINTER;
    bool is_array = best == VERY_LIKE && (is_named_after(length, slot) ||
                                          (!is_anothers && !name_has(slot->name, terminated)));
    const char *star = length->type.kind == TYPE_POINTER ? "*" : "";
    return (struct doubt){
        format("may not be NUL-terminated: %s looks like its length", slot_title(function, length)),
        is_array ? MARKER_COPY : MARKER_STRING,
        *length->name && length->type.kind != TYPE_RECORD ? format("%s%s", star, length->name)
                                                          : NULL};
}

/* Whether a marker says that it ends with a NUL. */
static bool is_known_string(const struct slot *slot)
{
    return slot->marker.kind == MARKER_STRING ||
           (slot->ordering_marker.kind == MARKER_KEY && slot->type.element.is_char);
}

static bool could_bound_range(const struct slot *slot)
{
    const struct element *element = &slot->type.element;
    return slot->type.kind == TYPE_POINTER && (element->is_character || element->is_void) &&
           !element->is_row && !is_known_string(slot) && !marker_counts(slot->marker);
}

static bool could_end(const struct slot *end, const struct slot *start)
{
    if (name_has(end->name, ends))
        return true;
    return end == start + 1 && end->type.element.is_const == start->type.element.is_const &&
           (!*end->name || name_has(start->name, "_begin_ _beg_ _start_"));
}

static struct doubt doubt_of_range(const struct function *function, const struct slot *slot)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *other = &function->parameters[i];
        if (other == slot || !could_bound_range(other))
            continue;
        if (could_end(other, slot) || could_end(slot, other))
            return (struct doubt){format("may not be NUL-terminated: it and %s look like the two "
                                         "ends of a range",
                                         slot_title(function, other)),
                                  *other->name ? MARKER_BORROW : MARKER_STRING, NULL};
    }
    return (struct doubt){0};
}

/* Whether the body could hand back a pointer into a string through this slot. */
static bool could_point_into_copy(const struct function *function, const struct slot *slot)
{
    enum marker_kind marker = slot->marker.kind;
    const struct type *type = &slot->type;
    if (slot == &function->result)
        return marker == MARKER_BORROW && type->holds_text;
    return (marker == MARKER_BORROW || marker == MARKER_STATIC) && type->kind == TYPE_POINTER &&
           !type->element.is_const && type->element.holds_text;
}

static struct doubt doubt_of_escape(const struct function *function)
{
    for (size_t i = 0; i <= function->parameter_count; i++) {
        const struct slot *other =
            i < function->parameter_count ? &function->parameters[i] : &function->result;
        if (could_point_into_copy(function, other))
            return (struct doubt){format("would be copied, but %s could be left pointing into the "
                                         "copy, which ends with the call",
                                         slot_title(function, other)),
                                  MARKER_BORROW, NULL};
    }
    return (struct doubt){0};
}

struct doubt string_doubt(const struct function *function, const struct slot *slot, bool is_foreign)
{
    /* A key certainly ends with a NUL, but a pointer into its copy could still outlive the call. */
    bool is_terminated = is_known_string(slot);
    struct doubt doubt = is_terminated ? (struct doubt){0} : doubt_of_range(function, slot);
    if (!doubt.cause)
        doubt = doubt_of_escape(function);
    if (!doubt.cause && !is_terminated)
        doubt = doubt_of_length(function, slot);
    /* A pure function has no effect but its result, so it has nowhere to keep the pointer. */
    if (!doubt.cause && is_foreign && !(function->traits & TRAIT_PURE))
        doubt = (struct doubt){"is not taken for a string under --stubs-only, since the function "
                               "may keep the pointer after the copy has gone",
                               MARKER_STRING, NULL};
    return doubt;
}
