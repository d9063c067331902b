#include "validate/slots.h"

#include "model/count.h"
#include "model/names.h"
#include "validate/durable.h"
#include "validate/ordering.h"
#include "validate/strings.h"
#include "validate/units.h"

#include <string.h>

struct subject {
    struct function *function;
    struct slot *slot;
    struct doubt doubt; /* about an unmarked const char * */
};

static const char *title(struct subject subject)
{
    return format("%s of '%s'", slot_title(subject.function, subject.slot), subject.function->name);
}

static bool check_type(struct subject subject)
{
    static const char *const flaws[][2] = {
        [FLAW_VA_LIST] = {"is a va_list, which ends with its caller",
                          "format the arguments first, and pass the string"},
        [FLAW_INCOMPLETE] = {"has a type whose size is not known, or is zero",
                             "define the type in full in the header, or pass a marked pointer"},
        [FLAW_UNNAMED] = {"has a type with no name", "give the type a tag or a typedef"},
        [FLAW_PROTOTYPE_SCOPE] = {"has a type that is declared only inside the parameter list",
                                  "declare the type before the function"},
        [FLAW_STAR_BOUND] = {"has rows of unspecified length", "name the bound in place of [*]"},
        [FLAW_TOO_DEEP] = {"nests structs more than 64 deep", "pass a marked pointer to it"},
        [FLAW_ATTRIBUTE] = {"has an attribute inside its type, which the stubs would get too",
                            "give the type a typedef, and return that"},
    };
    _Static_assert(MAX_NESTING == 64, "the message states the limit");
    enum type_flaw flaw = subject.slot->type.flaw;
    if (flaw == FLAW_NONE)
        return true;
    report_error(subject.slot->place, "%s %s", title(subject), flaws[flaw][0]);
    report_cure("%s", flaws[flaw][1]);
    return false;
}

/* Why its bytes cannot be copied; NULL if they can. */
static const char *bytes_obstacle(const struct type *type)
{
    if (type->kind != TYPE_POINTER)
        return "it does not point to data";
    if (type->element.holds_pointer)
        return "its elements hold pointers, which would still dangle";
    if (!type->element.is_const)
        return "its elements are not const, so writes would go to the copy";
    return NULL;
}

/* Why whole elements cannot be copied; NULL if they can. */
static const char *copy_obstacle(const struct type *type)
{
    const struct element *element = &type->element;
    if (type->kind == TYPE_POINTER && element->is_open_ended)
        return "the size of its elements is not known, since they end in an array of any length";
    if (type->kind == TYPE_POINTER && !element->size && !element->is_void)
        return "the size of its elements is not known";
    return bytes_obstacle(type);
}

static bool can_be_string(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->element.is_character && !type->element.is_row;
}

/* The marker as a cure would spell it; NULL if it does not fit. */
static const char *suggestion(struct subject subject, enum marker_kind kind)
{
    const struct type *type = &subject.slot->type;
    const struct element *element = &type->element;
    const char *count = subject.doubt.count ? subject.doubt.count : type->bound;
    bool is_result = subject.slot == &subject.function->result;
    bool copies = kind == MARKER_COPY || kind == MARKER_BYTES || kind == MARKER_CLONE;
    if (copies && subject.slot->ordering != ORDERING_NONE)
        return NULL;
    if (subject.function->is_durable && kind != MARKER_STRING && kind != MARKER_COPY &&
        kind != MARKER_CLONE)
        return NULL;
    switch (kind) {
    case MARKER_COPY:
        return copy_obstacle(type) || element->is_socket_address
                   ? NULL
                   : format("ASYNC_COPY(%s)", count ? count : "count");
    case MARKER_BYTES:
        return !bytes_obstacle(type) && element->is_record ? "ASYNC_BYTES(size)" : NULL;
    case MARKER_STRING:
        return can_be_string(type) && (element->is_const || is_result) ? "ASYNC_STRING" : NULL;
    case MARKER_BORROW:
        return "ASYNC_BORROW";
    case MARKER_STATIC:
        return "ASYNC_STATIC";
    case MARKER_OWN:
        return "ASYNC_OWN(destroy)";
    case MARKER_SHARED:
        return "ASYNC_SHARED(retain, release)";
    case MARKER_CLONE:
        return type->kind == TYPE_RECORD || (element->is_const && element->is_record) ||
                       (element->is_const && element->holds_pointer)
                   ? "ASYNC_CLONE(copy, destroy)"
                   : NULL;
    default:
        return NULL;
    }
}

static void suggest_markers(struct subject subject)
{
    struct text fits = {0};
    if (subject.doubt.cause && suggestion(subject, subject.doubt.likeliest))
        text_put(&fits, suggestion(subject, subject.doubt.likeliest));
    for (enum marker_kind kind = MARKER_COPY; kind <= MARKER_CLONE; kind++) {
        const char *marker = suggestion(subject, kind);
        if (marker && kind != subject.doubt.likeliest)
            text_format(&fits, "%s%s", fits.length ? ", " : "", marker);
    }
    if (!fits.length) {
        report_cure("%s", stored_pointer_cure(subject.function, subject.slot));
        return;
    }
    report_cure("put one of these before %s: %s",
                subject.slot == &subject.function->result ? "the function" : "it",
                text_string(&fits));
}

static bool refuse_unmarked(struct subject subject)
{
    if (subject.doubt.cause)
        report_error(subject.slot->place, "%s %s", title(subject), subject.doubt.cause);
    else if (subject.slot->ordering == ORDERING_POINTER_KEY)
        report_error(subject.slot->place,
                     "%s is a pointer that could dangle: ASYNC_KEY does not keep its object alive",
                     title(subject));
    else if (subject.slot->type.kind == TYPE_POINTER)
        report_error(subject.slot->place, "%s is a pointer that could dangle", title(subject));
    else
        report_error(subject.slot->place, "%s holds a pointer or a handle that could dangle",
                     title(subject));
    suggest_markers(subject);
    return false;
}

static bool refuse_marker(struct subject subject, const char *why)
{
    const struct slot *slot = subject.slot;
    report_error(slot->marker_is_inherited ? slot->place : slot->marker.place,
                 "%s%s does not fit %s: %s", marker_spelling(slot->marker),
                 slot->marker_is_inherited ? ", from its type," : "", title(subject), why);
    return false;
}

static bool refuse_misfit(struct subject subject, const char *why)
{
    refuse_marker(subject, why);
    if (subject.slot->type.holds_pointer && subject.slot->type.kind != TYPE_FUTURE)
        suggest_markers(subject);
    else
        report_cure("remove the marker");
    return false;
}

/* Whether the parameters in a count are certain, and still there when it is worked out. */
static bool check_terms(struct subject subject)
{
    const struct function *function = subject.function;
    const struct slot *slot = subject.slot;
    if (slot->disputed_name) {
        refuse_marker(subject, format("its declarations do not agree on which parameter is '%s'",
                                      slot->disputed_name));
        report_cure("give the parameters the same names in each declaration");
        return false;
    }
    for (size_t i = 0; slot == &function->result && i < function->parameter_count; i++) {
        const struct slot *owned = &function->parameters[i];
        if ((owned->carry != CARRY_OWN && owned->carry != CARRY_FUTURE) ||
            !expression_uses(slot->marker.argument, owned->name))
            continue;
        refuse_marker(subject, format("it is counted after the body returns, and the body may "
                                      "have destroyed %s",
                                      slot_title(function, owned)));
        report_cure("pass the count in another parameter");
        return false;
    }
    return true;
}

static bool translate_count(struct subject subject)
{
    if (!check_terms(subject))
        return false;
    struct slot *slot = subject.slot;
    const char *count = slot->marker.argument;
    const char *row_length =
        slot->marker.kind == MARKER_COPY ? slot->type.element.row_length : NULL;
    const char *why;
    slot->count = count_translate(subject.function, slot, count, &why);
    if (slot->count && row_length)
        slot->count =
            count_translate(subject.function, slot, format("(%s) * %s", count, row_length), &why);
    if (slot->count)
        return true;
    refuse_marker(subject, format("the count is not valid: %s", why));
    report_cure(
        "count with integers, + - * / %% << >> and brackets; put anything more in a function");
    return false;
}

static bool check_bytes(struct subject subject)
{
    const char *why = bytes_obstacle(&subject.slot->type);
    return why ? refuse_misfit(subject, why) : translate_count(subject);
}

static bool check_copy(struct subject subject)
{
    const struct slot *slot = subject.slot;
    const struct type *type = &slot->type;
    const char *count = slot->marker.argument;
    const char *why = copy_obstacle(type);
    if (why)
        return refuse_misfit(subject, why);
    if (type->element.is_socket_address && strcmp(count, "1") == 0)
        return refuse_misfit(subject, "most addresses are larger than a struct sockaddr");
    if (type->element.is_row && type->bound && strchr(count, '*') && !strchr(type->bound, '*')) {
        refuse_marker(subject, "its elements are whole rows, so a product would read past its end");
        report_cure("write ASYNC_COPY(%s)", type->bound);
        return false;
    }
    if (!translate_count(subject))
        return false;
    why = evidence_of_bytes(subject.function, slot);
    if (!why)
        return true;
    refuse_marker(subject,
                  format("it counts elements of %zu bytes, but the count looks like bytes: %s",
                         type->element.size, why));
    report_cure(
        "write ASYNC_BYTES(%s); or, if it does count elements, ASYNC_BYTES((%s) * sizeof(%s))",
        count, count, type->element.name);
    return false;
}

static bool check_handlers(struct subject subject)
{
    const struct slot *slot = subject.slot;
    for (enum role role = 0; role < ROLES; role++) {
        if (!slot->handlers[role].name || is_identifier(slot->handlers[role].name))
            continue;
        refuse_marker(subject, "it needs the plain name of a function");
        report_cure("declare a function that takes one '%s', and name that",
                    spelling_name(slot->type.spelling));
        return false;
    }
    return true;
}

/* A type's ASYNC_CLONE copies one object, so it must not be applied to an array unasked. */
static bool check_single(struct subject subject)
{
    const struct slot *length = likely_array_length(subject.function, subject.slot);
    if (!length)
        return true;
    refuse_marker(subject, format("it copies one object, but %s looks like the length of an array",
                                  slot_title(subject.function, length)));
    report_cure("put ASYNC_BORROW before it; or, if it is one object, %s",
                marker_spelling(subject.slot->marker));
    return false;
}

static bool check_marker(struct subject subject)
{
    const struct slot *slot = subject.slot;
    if (slot->carry == CARRY_UNKNOWN)
        return refuse_unmarked(subject);
    if (slot->marker.kind == MARKER_NONE)
        return true;
    if (slot->type.kind == TYPE_VOID)
        return refuse_misfit(subject, "there is no result");
    if (slot->type.kind == TYPE_FUTURE && slot == &subject.function->result)
        return refuse_misfit(subject, "a returned future carries its own value");
    if (slot->carry == CARRY_COPY)
        return slot->marker.kind == MARKER_BYTES ? check_bytes(subject) : check_copy(subject);
    if (slot->carry == CARRY_STRING && !can_be_string(&slot->type))
        return refuse_misfit(subject, "it does not point to characters");
    if (slot->carry == CARRY_CLONE && slot->marker_is_inherited && !check_single(subject))
        return false;
    return check_handlers(subject);
}

static enum carry carry_of(struct subject subject)
{
    static const enum carry marked[] = {
        [MARKER_COPY] = CARRY_COPY,     [MARKER_BYTES] = CARRY_COPY,
        [MARKER_STRING] = CARRY_STRING, [MARKER_BORROW] = CARRY_BORROW,
        [MARKER_STATIC] = CARRY_STATIC, [MARKER_OWN] = CARRY_OWN,
        [MARKER_SHARED] = CARRY_SHARED, [MARKER_CLONE] = CARRY_CLONE,
    };
    const struct slot *slot = subject.slot;
    if (marker_is_lifetime(slot->marker))
        return marked[slot->marker.kind];
    if (slot->type.kind == TYPE_FUTURE)
        return CARRY_FUTURE;
    if (!slot->type.holds_pointer)
        return CARRY_VALUE;
    return may_be_string(subject.function, slot) && !subject.doubt.cause ? CARRY_STRING
                                                                         : CARRY_UNKNOWN;
}

void validate_slot(struct function *function, struct slot *slot, bool is_foreign)
{
    struct subject subject = {.function = function, .slot = slot};
    if (slot->marker.kind == MARKER_NONE && may_be_string(function, slot))
        subject.doubt = string_doubt(function, slot, is_foreign);
    slot->carry = carry_of(subject);
    slot->is_sound = check_type(subject) && validate_ordering(function, slot) &&
                     check_marker(subject) &&
                     (!function->is_durable || validate_stored_slot(function, slot));
}
