#include "validate/slots.h"

#include "model/count.h"

#include <string.h>

struct subject {
    const struct header *header;
    struct function *function;
    struct slot *slot;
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
    };
    _Static_assert(MAX_NESTING == 64, "the message states the limit");
    enum type_flaw flaw = subject.slot->type.flaw;
    if (flaw == FLAW_NONE)
        return true;
    report_error(subject.slot->place, "%s %s", title(subject), flaws[flaw][0]);
    report_cure("%s", flaws[flaw][1]);
    return false;
}

/* Why the elements cannot be copied; NULL if they can. */
static const char *copy_obstacle(const struct type *type)
{
    if (type->kind != TYPE_POINTER)
        return "it does not point to data";
    if (!type->element.is_sized)
        return "the size of its elements is not known";
    if (type->element.holds_pointer)
        return "its elements hold pointers, which would still dangle";
    if (!type->element.is_const)
        return "its elements are not const, so writes would go to the copy";
    return NULL;
}

static bool can_be_string(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->element.is_character && !type->element.is_row;
}

static void suggest_markers(struct subject subject)
{
    const struct type *type = &subject.slot->type;
    const struct slot *length = slot_apparent_length(subject.function, subject.slot);
    const char *count = type->bound ? type->bound : "count";
    struct text fits = {0};
    if (!copy_obstacle(type))
        text_format(&fits, "ASYNC_COPY(%s), ", length && *length->name ? length->name : count);
    if (can_be_string(type) &&
        (type->element.is_const || subject.slot == &subject.function->result))
        text_put(&fits, "ASYNC_STRING, ");
    report_cure("put one of these before %s: %sASYNC_BORROW, ASYNC_STATIC, ASYNC_OWN(destroy), "
                "ASYNC_SHARED(retain, release)",
                subject.slot == &subject.function->result ? "the function" : "it",
                text_string(&fits));
}

static bool refuse_unmarked(struct subject subject)
{
    const struct slot *length = slot_apparent_length(subject.function, subject.slot);
    if (length)
        report_error(subject.slot->place, "%s may not be NUL-terminated: %s looks like its length",
                     title(subject), slot_title(subject.function, length));
    else
        report_error(subject.slot->place, "%s %s a pointer that could dangle", title(subject),
                     subject.slot->type.kind == TYPE_POINTER ? "is" : "holds");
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

static bool check_copy(struct subject subject)
{
    struct slot *slot = subject.slot;
    const struct type *type = &slot->type;
    const char *count = slot->marker.argument;
    const char *call = subject.header->locals[LOCAL_CALL];
    const char *why = copy_obstacle(type);
    if (why)
        return refuse_misfit(subject, why);
    if (type->element.is_row && type->bound && strchr(count, '*') && !strchr(type->bound, '*')) {
        refuse_marker(subject, "its elements are whole rows, so a product would read past its end");
        report_cure("write ASYNC_COPY(%s)", type->bound);
        return false;
    }

    slot->count = count_translate(subject.function, slot, count, call, &why);
    if (slot->count && type->element.row_length)
        slot->count =
            count_translate(subject.function, slot,
                            format("(%s) * %s", count, type->element.row_length), call, &why);
    if (slot->count)
        return true;
    refuse_marker(subject, format("the count is not valid: %s", why));
    report_cure(
        "count with integers, + - * / %% << >> and brackets; put anything more in a function");
    return false;
}

static bool check_handlers(struct subject subject)
{
    const struct slot *slot = subject.slot;
    if (is_identifier(slot->release.name) &&
        (!slot->retain.name || is_identifier(slot->retain.name)))
        return true;
    refuse_marker(subject, "it needs the plain name of a function");
    report_cure("declare a function that takes one '%s', and name that",
                spelling_name(slot->type.spelling));
    return false;
}

static bool check_marker(struct subject subject)
{
    const struct slot *slot = subject.slot;
    enum carry carry = slot_carry(subject.function, slot);
    if (carry == CARRY_UNKNOWN)
        return refuse_unmarked(subject);
    if (slot->marker.kind == MARKER_NONE)
        return true;
    if (slot->type.kind == TYPE_VOID)
        return refuse_misfit(subject, "there is no result");
    if (slot->type.kind == TYPE_FUTURE && slot == &subject.function->result)
        return refuse_misfit(subject, "a returned future carries its own value");
    if (carry == CARRY_COPY)
        return check_copy(subject);
    if (carry == CARRY_STRING && !can_be_string(&slot->type))
        return refuse_misfit(subject, "it does not point to characters");
    if (carry == CARRY_OWN || carry == CARRY_SHARED)
        return check_handlers(subject);
    return true;
}

void validate_slot(const struct header *header, struct function *function, struct slot *slot)
{
    struct subject subject = {header, function, slot};
    slot->is_sound = check_type(subject) && check_marker(subject);
}
