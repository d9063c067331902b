#include "read/slots.h"

#include "model/names.h"
#include "read/marks.h"
#include "read/prototype.h"
#include "read/sugar.h"

#include <string.h>

static CXCursor cursor_at(struct list cursors, size_t index)
{
    return *(const CXCursor *)cursors.items[index];
}

static void merge_lifetime_markers(struct slot *slot, CXCursor declaration)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker_is_lifetime(*marker))
            merge_marker(&slot->marker, *marker);
    }
}

static void merge_ordering_markers(struct slot *slot, CXCursor parameter)
{
    struct list markers = markers_of(parameter);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (!marker_orders(*marker) || marker->kind == slot->ordering_marker.kind)
            continue;
        if (slot->ordering_marker.kind == MARKER_NONE) {
            slot->ordering_marker = *marker;
        } else {
            report_error(marker->place, "one parameter cannot be both the key and the priority");
            report_cure("keep one of the markers, or pass the value in two parameters");
        }
    }
}

/* An invalid type if no function has the name, as for a macro. f_direct has the type of f. */
static CXType type_of_function(const struct slot_reader *reader, const char *name)
{
    const struct declarations *seen = table_get(reader->functions, name);
    const char *suffix = strrchr(name, '_');
    if (!seen && suffix && strcmp(suffix, "_direct") == 0)
        seen = table_get(reader->functions, copy_text(name, (size_t)(suffix - name)));
    return seen ? clang_getCursorType(cursor_at(seen->all, 0)) : (CXType){.kind = CXType_Invalid};
}

static bool takes_pointer(const struct slot_reader *reader, const char *name)
{
    return canonical(clang_getArgType(type_of_function(reader, name), 0)).kind == CXType_Pointer;
}

/*
 * Whether the function takes a pointer to a struct. A void * does not count, because the function
 * may be `free`, which must not get the address of a frame's member.
 */
static bool takes_address(const struct slot_reader *reader, const char *name)
{
    CXType parameter = canonical(clang_getArgType(type_of_function(reader, name), 0));
    return clang_getPointeeType(parameter).kind == CXType_Record;
}

/* Whether a struct's marker is about the struct by value, and not only about pointers to it. */
static bool applies_by_value(const struct slot_reader *reader, struct marker marker,
                             const struct type *type)
{
    const char *clone = marker_handler(marker, ROLE_CLONE);
    const char *release = marker_handler(marker, ROLE_RELEASE);
    if (clone)
        return canonical(clang_getResultType(type_of_function(reader, clone))).kind ==
               CXType_Record;
    /* Functions that take pointers may well free them, so they never get a copy. */
    if (release && type_of_function(reader, release).kind != CXType_Invalid)
        return !takes_pointer(reader, release);
    return type->holds_pointer;
}

/* The slot has its own markers already. */
static void read_slot_type(struct slot_reader *reader, struct slot *slot, CXType type)
{
    slot->type = read_type(&reader->types, type);
    bool is_record = slot->type.kind == TYPE_RECORD;
    if (slot->marker.kind == MARKER_NONE) {
        struct marker marker = inherited_marker(reader->marks, type, &slot->type);
        if (!is_record || applies_by_value(reader, marker, &slot->type))
            slot->marker = marker;
        slot->marker_is_inherited = slot->marker.kind != MARKER_NONE;
    }
    for (enum role role = 0; role < ROLES; role++) {
        const char *name = marker_handler(slot->marker, role);
        slot->handlers[role] =
            (struct handler){name, name && is_record && takes_address(reader, name)};
    }
    read_layouts(&reader->layouts, slot, type);
    slot->shape = read_shape(&reader->shapes, slot, type);
}

/* Whether it has a count on that parameter, or on its result if `index` is past the last one. */
static bool has_count(CXCursor declaration, size_t index)
{
    struct prototype prototype = prototype_of(declaration);
    if (index < prototype.parameters.count)
        return marker_counts(first_lifetime_marker(cursor_at(prototype.parameters, index)));
    for (size_t i = 0; i < prototype.sources.count; i++)
        if (marker_counts(first_lifetime_marker(cursor_at(prototype.sources, i))))
            return true;
    return marker_counts(first_lifetime_marker(declaration));
}

static bool names_parameters(CXCursor declaration)
{
    struct list parameters = prototype_of(declaration).parameters;
    for (size_t i = 0; i < parameters.count; i++)
        if (*cursor_name(cursor_at(parameters, i)))
            return true;
    return false;
}

/*
 * The declaration whose parameter names are used. It is the first here that has a count, or else
 * the marked one, or if that names no parameter, the first that does.
 */
static CXCursor naming_declaration(const struct declarations *seen)
{
    const CXCursor *named = names_parameters(*seen->chief) ? seen->chief : NULL;
    for (size_t i = 0; seen->own.count > 1 && i < seen->own.count; i++) {
        const CXCursor *cursor = seen->own.items[i];
        size_t count = prototype_of(*cursor).parameters.count;
        for (size_t at = 0; at <= count; at++)
            if (has_count(*cursor, at))
                return *cursor;
        if (!named && names_parameters(*cursor))
            named = cursor;
    }
    return named ? *named : *seen->chief;
}

/* A count is text, and it means the names of the declaration in which it was written. */
static const char *disputed_name(const struct declarations *seen, struct function *function,
                                 size_t index)
{
    size_t first = 0;
    while (first < seen->all.count && !has_count(cursor_at(seen->all, first), index))
        first++;
    if (first == seen->all.count)
        return NULL;
    const char *count = function_slot(function, index)->marker.argument;
    struct list parameters = prototype_of(cursor_at(seen->all, first)).parameters;
    for (size_t i = 0; i < parameters.count && i < function->parameter_count; i++) {
        const char *written = cursor_name(cursor_at(parameters, i));
        const char *used = function->parameters[i].name;
        if (strcmp(written, used) == 0)
            continue;
        if (expression_uses(count, written))
            return written;
        if (expression_uses(count, used))
            return used;
    }
    return NULL;
}

/* Another name that a declaration gives to the parameter, or NULL. System headers do not count. */
static const char *other_name(const struct declarations *seen, const char *name, size_t index)
{
    for (size_t i = 0; i < seen->all.count; i++) {
        CXCursor declaration = cursor_at(seen->all, i);
        struct list parameters = prototype_of(declaration).parameters;
        const char *other =
            index < parameters.count ? cursor_name(cursor_at(parameters, index)) : "";
        if (*other && strcmp(other, name) != 0 &&
            !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))
            return other;
    }
    return NULL;
}

/* A function that is declared with a typedef or with typeof has the markers that are there. */
static void merge_markers_of_sources(struct function *function, CXCursor declaration)
{
    struct prototype prototype = prototype_of(declaration);
    if (!prototype.sources.count || prototype.parameters.count != function->parameter_count)
        return;
    for (size_t i = 0; i < function->parameter_count; i++) {
        struct slot *slot = &function->parameters[i];
        if (slot->marker.kind == MARKER_NONE)
            merge_lifetime_markers(slot, cursor_at(prototype.parameters, i));
        if (slot->ordering_marker.kind == MARKER_NONE)
            merge_ordering_markers(slot, cursor_at(prototype.parameters, i));
        if (slot->fallback.kind == MARKER_NONE)
            merge_markers_of_kind(&slot->fallback, cursor_at(prototype.parameters, i),
                                  MARKER_DEFAULT);
    }
    for (size_t i = 0; i < prototype.sources.count; i++)
        if (function->result.marker.kind == MARKER_NONE)
            merge_lifetime_markers(&function->result, cursor_at(prototype.sources, i));
}

static void read_markers(const struct declarations *seen, struct function *function)
{
    /* The last declaration has inherited the markers of all the others. */
    CXCursor last = cursor_at(seen->all, seen->all.count - 1);
    for (unsigned i = 0; i < function->parameter_count; i++) {
        merge_lifetime_markers(&function->parameters[i], clang_Cursor_getArgument(last, i));
        merge_ordering_markers(&function->parameters[i], clang_Cursor_getArgument(last, i));
        merge_markers_of_kind(&function->parameters[i].fallback, clang_Cursor_getArgument(last, i),
                              MARKER_DEFAULT);
    }
    merge_lifetime_markers(&function->result, last);
    for (size_t i = 0; i < seen->all.count; i++)
        merge_markers_of_sources(function, cursor_at(seen->all, i));
}

void read_slots(struct slot_reader *reader, const struct declarations *seen,
                struct function *function)
{
    struct prototype naming = prototype_of(naming_declaration(seen));
    function->parameter_count = naming.parameters.count;
    function->parameters = allocate(function->parameter_count * sizeof *function->parameters);
    read_markers(seen, function);
    for (size_t i = 0; i < function->parameter_count; i++) {
        CXCursor parameter = cursor_at(naming.parameters, i);
        struct slot *slot = &function->parameters[i];
        slot->name = cursor_name(parameter);
        slot->other_name = seen->all.count > 1 ? other_name(seen, slot->name, i) : NULL;
        slot->place = cursor_place(parameter);
        if (!slot->place.line || naming.sources.count)
            slot->place = function->place;
        read_slot_type(reader, slot, clang_getCursorType(parameter));
    }

    struct slot *result = &function->result;
    result->name = "";
    result->place = function->place;
    read_slot_type(reader, result, clang_getCursorResultType(*seen->chief));
    if (strstr(spelling_name(result->type.spelling), ") __attribute__") && !result->type.flaw)
        result->type.flaw = FLAW_ATTRIBUTE;
    for (size_t i = 0; seen->all.count > 1 && i <= function->parameter_count; i++)
        function_slot(function, i)->disputed_name = disputed_name(seen, function, i);
}
