/*
 * libFuzzer target for the arguments of markers. Whatever count is accepted must stay one
 * expression on one line, since it is pasted into generated code, and must read every parameter
 * through the frame. Whatever key or priority is accepted must be one that the runtime can read.
 */
#include "model/count.h"
#include "model/names.h"
#include "render/literal.h"
#include "validate/slots.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void try_count(const char *count)
{
    struct slot parameters[] = {{.name = "v", .variable = "v"}, {.name = "n", .variable = "n_"}};
    struct function function = {.parameters = parameters, .parameter_count = 2};
    const char *why;
    const char *code = count_translate(&function, &parameters[0], count, &why);
    require((code == NULL) == (why != NULL));
    if (!code)
        return;
    require(!strpbrk(code, ";{}#\"'\\\n\001\002\003") && !strstr(code, "/*") &&
            !strstr(code, "//"));
    const char *end = skip_brackets(strchr(code, '('));
    require(end && !*end);
    require(!parameters[0].sizes_another);
    require(!parameters[1].sizes_another || strstr(code, COUNT_FRAME "->n_"));
}

static void try_marker(const char *tag, const char *argument)
{
    struct marker marker = marker_parse(format("asyncgen:%s%s", tag, argument), NOWHERE);
    require(marker.kind != MARKER_NONE && strcmp(marker.argument, argument) == 0);
    require(strncmp(marker_spelling(marker), "ASYNC", 5) == 0);
    require(marker_orders(marker) == (strcmp(tag, "key") == 0 || strcmp(tag, "priority") == 0));
    require(!marker_orders(marker) || !marker_is_lifetime(marker));
    const char *release = marker_handler(marker, ROLE_RELEASE);
    require(!release || !is_identifier(release) || !strpbrk(release, " (),;\n"));
}

/* Three bytes choose a parameter's type and its markers. */
static struct slot parameter_of(const uint8_t *bytes)
{
    static const enum type_kind kinds[] = {TYPE_INTEGER, TYPE_SCALAR, TYPE_RECORD, TYPE_POINTER,
                                           TYPE_FUTURE};
    static const enum marker_kind orderings[] = {MARKER_NONE, MARKER_KEY, MARKER_PRIORITY};
    static const enum marker_kind lifetimes[] = {MARKER_NONE,   MARKER_COPY,   MARKER_BYTES,
                                                 MARKER_STRING, MARKER_BORROW, MARKER_STATIC,
                                                 MARKER_OWN,    MARKER_SHARED, MARKER_CLONE};
    struct type type = {.kind = kinds[bytes[0] % COUNT_OF(kinds)],
                        .spelling = {"T", ""},
                        .size = (size_t)1 << bytes[0] / COUNT_OF(kinds) % 5};
    type.is_integral = type.kind == TYPE_INTEGER;
    type.holds_pointer = type.kind == TYPE_POINTER || type.kind == TYPE_FUTURE;
    if (type.kind == TYPE_POINTER) {
        type.is_array = bytes[1] & 1;
        type.element = (struct element){.name = "E",
                                        .size = 1,
                                        .is_const = bytes[1] & 2,
                                        .is_row = bytes[1] & 4,
                                        .is_character = bytes[1] & 24,
                                        .is_char = bytes[1] & 16};
    }
    return (struct slot){
        .name = "",
        .variable = "x",
        .type = type,
        .ordering_marker = {orderings[bytes[2] % COUNT_OF(orderings)], "", NOWHERE},
        .marker = {lifetimes[bytes[2] / COUNT_OF(orderings) % COUNT_OF(lifetimes)], "1", NOWHERE}};
}

static void require_readable(const struct slot *slot)
{
    const struct type *type = &slot->type;
    require((slot->ordering == ORDERING_NONE) == (slot->ordering_marker.kind == MARKER_NONE));
    require((slot->ordering == ORDERING_PRIORITY) ==
            (slot->ordering_marker.kind == MARKER_PRIORITY));
    if (slot->ordering == ORDERING_STRING_KEY)
        require(type->element.is_character && !type->element.is_row && slot->carry != CARRY_COPY);
    else if (slot->ordering == ORDERING_POINTER_KEY)
        require(type->kind == TYPE_POINTER && !type->is_array &&
                (slot->carry == CARRY_BORROW || slot->carry == CARRY_STATIC ||
                 slot->carry == CARRY_OWN || slot->carry == CARRY_SHARED));
    else if (slot->ordering != ORDERING_NONE)
        require(type->is_integral && type->size <= 8 && slot->carry != CARRY_CLONE);
}

static void try_ordering(const uint8_t *data, size_t size)
{
    struct slot parameters[3];
    struct function function = {.name = "f", .parameters = parameters};
    for (size_t i = 0; i < COUNT_OF(parameters) && 3 * i + 3 <= size; i++)
        parameters[function.parameter_count++] = parameter_of(data + 3 * i);
    unsigned keys = 0, priorities = 0;
    report_mute(true);
    for (size_t i = 0; i < function.parameter_count; i++) {
        struct slot *slot = &parameters[i];
        validate_slot(&function, slot, false);
        if (!slot->is_sound)
            continue;
        require_readable(slot);
        keys += slot->ordering_marker.kind == MARKER_KEY;
        priorities += slot->ordering_marker.kind == MARKER_PRIORITY;
    }
    require(keys <= 1 && priorities <= 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = copy_text((const char *)data, size);
    try_count(text);
    try_ordering(data, size);
    try_marker("on:", text);
    try_marker("own:", text);
    try_marker("shared:", text);
    try_marker("clone:", text);
    try_marker("bytes:", text);
    try_marker("as:", text);
    try_marker("key", text);
    try_marker("priority", text);

    const char *literal = literal_of_bytes(text, size);
    require(!strstr(literal, "??") && !strpbrk(literal, "\n\001\002\003"));
    const char *bound;
    struct spelling type = spelling_unqualified(spelling_parse(text));
    require(
        strstr(spelling_declare(spelling_pointer_to(spelling_element(type, &bound)), "x"), "x"));
    memory_release();
    return 0;
}
