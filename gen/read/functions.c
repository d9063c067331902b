#include "read/functions.h"

#include "read/marks.h"
#include "read/naming.h"
#include "read/slots.h"
#include "read/sugar.h"
#include "read/traits.h"

#include <string.h>

struct reader {
    const struct unit *unit;
    CXFile only;
    struct header *header;
    struct type_marks type_marks;
    struct table functions; /* symbol to struct declarations */
    struct table macros;    /* name to the CXCursor of its last definition */
    struct table regions;   /* file name to its open ASYNC_BEGIN, or NULL */
    struct list declared;   /* of struct declarations: the functions that the file declares */
    struct list marked;     /* of struct declarations */
    struct list begins;     /* of struct marker */
};

static void add_name(struct reader *reader, const char *name, struct place place)
{
    if (!table_get(&reader->header->names, name))
        table_put(&reader->header->names, name, copy_object(&place, sizeof place));
}

static bool is_wanted(const struct reader *reader, CXCursor cursor)
{
    CXFile file = cursor_file(cursor);
    return file && (!reader->only || clang_File_isEqual(file, reader->only));
}

static void see_region_marker(struct reader *reader, struct marker marker)
{
    const struct marker *open = table_get(&reader->regions, marker.place.file);
    if (marker.kind == MARKER_BEGIN) {
        if (open) {
            report_error(marker.place, "ASYNC_BEGIN is inside the one at line %u",
                         open->place.line);
            report_cure("close that one with ASYNC_END first");
        }
        struct marker *begin = copy_object(&marker, sizeof marker);
        table_put(&reader->regions, marker.place.file, begin);
        list_add(&reader->begins, begin);
    } else {
        if (!open) {
            report_error(marker.place, "ASYNC_END has no ASYNC_BEGIN in this file");
            report_cure("remove it, or add ASYNC_BEGIN(\"executor\") above");
        }
        table_put(&reader->regions, marker.place.file, NULL);
    }
}

/* A later declaration inherits markers, but only those written in its own file select it. */
static void see_executor_markers(struct declarations *seen, const CXCursor *cursor,
                                 struct place place)
{
    struct list markers = markers_of(*cursor);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker->kind != MARKER_ON || !marker->place.file ||
            strcmp(marker->place.file, place.file) != 0)
            continue;
        if (seen->on.kind == MARKER_BEGIN)
            seen->on.kind = MARKER_NONE;
        merge_marker(&seen->on, *marker);
        if (!seen->chief)
            seen->chief = cursor;
    }
}

static void see_function(struct reader *reader, CXCursor cursor, const char *symbol,
                         struct place place)
{
    struct declarations *seen = table_get(&reader->functions, symbol);
    if (!seen) {
        seen = allocate(sizeof *seen);
        table_put(&reader->functions, symbol, seen);
    }
    CXCursor *kept = keep_cursor(cursor);
    list_add(&seen->all, kept);
    if (!is_wanted(reader, cursor))
        return;
    if (!seen->own.count)
        list_add(&reader->declared, seen);
    list_add(&seen->own, kept);

    bool was_marked = seen->chief != NULL;
    see_executor_markers(seen, kept, place);
    const struct marker *region = table_get(&reader->regions, place.file);
    if (region && !seen->chief) {
        seen->on = *region;
        seen->chief = kept;
    } else if (region && seen->on.kind == MARKER_BEGIN) {
        merge_marker(&seen->on, *region);
    }
    if (seen->chief && !was_marked)
        list_add(&reader->marked, seen);
}

static enum CXChildVisitResult see(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reader *reader = data;
    if (cursor.kind != CXCursor_MacroDefinition && !clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_UnexposedDecl)
        return CXChildVisit_Recurse;
    if (cursor.kind == CXCursor_FieldDecl)
        return CXChildVisit_Continue;

    const char *name = cursor_name(cursor);
    struct place place = cursor_place(cursor);
    bool is_tag = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
                  cursor.kind == CXCursor_EnumDecl;
    add_name(reader, is_tag ? format("struct %s", name) : name, place);
    if (cursor.kind == CXCursor_MacroDefinition) {
        table_put(&reader->macros, name, keep_cursor(cursor));
        return CXChildVisit_Continue;
    }
    /* In an included file too, since the header may count on a marker that is there. */
    if (parent.kind == CXCursor_TranslationUnit)
        report_misplaced_markers(cursor);
    if (is_tag || cursor.kind == CXCursor_TypedefDecl)
        see_type_declaration(&reader->type_marks, cursor);
    if (cursor.kind == CXCursor_FunctionDecl)
        see_function(reader, cursor, name, place);
    if (cursor.kind == CXCursor_StaticAssert && is_wanted(reader, cursor)) {
        struct marker marker = region_marker(cursor);
        if (marker.kind == MARKER_BEGIN || marker.kind == MARKER_END)
            see_region_marker(reader, marker);
    }
    return is_tag ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* Under _FORTIFY_SOURCE, glibc gives clang overloads that share a function's name. */
static void drop_overloads(struct list *declarations, CXCursor chief)
{
    size_t kept = 0;
    for (size_t i = 0; i < declarations->count; i++)
        if (clang_equalCursors(clang_getCanonicalCursor(*(const CXCursor *)declarations->items[i]),
                               clang_getCanonicalCursor(chief)))
            declarations->items[kept++] = declarations->items[i];
    declarations->count = kept;
}

static struct function *read_function(const struct reader *reader, struct slot_reader *slots,
                                      struct declarations *seen)
{
    struct function *function = allocate(sizeof *function);
    CXCursor chief = *seen->chief;
    drop_overloads(&seen->all, chief);
    drop_overloads(&seen->own, chief);
    read_names(&(struct naming){reader->unit, &reader->macros}, chief,
               *(const CXCursor *)seen->all.items[seen->all.count - 1], function);
    function->place = cursor_place(chief);
    function->executor = seen->on.argument;
    function->executor_place = seen->on.place;
    function->is_in_region = seen->on.kind == MARKER_BEGIN;
    function->is_from_system = clang_Location_isInSystemHeader(
        clang_getCursorLocation(*(const CXCursor *)seen->all.items[0]));
    for (size_t i = 0; i < seen->all.count; i++)
        read_traits(*(const CXCursor *)seen->all.items[i], function);
    read_slots(slots, seen, function);
    return function;
}

/* Nothing else would show that the function runs on the caller. */
static void report_renamed_but_unmarked(const struct declarations *seen)
{
    if (seen->chief)
        return;
    struct list markers = markers_of(*(const CXCursor *)seen->own.items[seen->own.count - 1]);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker->kind == MARKER_ON)
            return;
    }
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker->kind != MARKER_AS)
            continue;
        report_error(marker->place, "%s is on a function that has no stubs",
                     marker_spelling(*marker));
        report_cure("add ASYNC or ASYNC_ON(\"executor\")");
    }
}

/* Two headers that both mark a function would both define its stubs. */
static void report_marked_elsewhere(const struct declarations *seen,
                                    const struct function *function)
{
    for (size_t i = 0; i < seen->all.count; i++) {
        struct list markers = markers_of(*(const CXCursor *)seen->all.items[i]);
        for (size_t at = 0; at < markers.count; at++) {
            const struct marker *marker = markers.items[at];
            if (marker->kind != MARKER_ON || !marker->place.file ||
                strcmp(marker->place.file, function->place.file) == 0)
                continue;
            report_error(function->place, "'%s' is also marked at %s:%u", function->name,
                         marker->place.file, marker->place.line);
            report_cure("mark a function in one header only");
            return;
        }
    }
}

void read_functions(const struct unit *unit, CXFile file, struct header *header)
{
    struct reader reader = {.unit = unit, .only = file, .header = header};
    struct slot_reader slots = {.functions = &reader.functions,
                                .marks = &reader.type_marks,
                                .types = type_reader_for(unit, &reader.type_marks)};
    header->pointer_size = slots.types.pointer_size;
    slots.layouts = (struct layout_reader){.layouts = &header->layouts,
                                           .macros = &reader.macros,
                                           .pointer_size = slots.types.pointer_size};
    slots.shapes = (struct shape_reader){.types = &slots.types, .macros = &reader.macros};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->tu), see, &reader);
    for (size_t i = 0; i < reader.marked.count; i++) {
        struct function *function = read_function(&reader, &slots, reader.marked.items[i]);
        report_marked_elsewhere(reader.marked.items[i], function);
        list_add(&header->functions, function);
    }
    for (size_t i = 0; i < reader.declared.count; i++)
        report_renamed_but_unmarked(reader.declared.items[i]);
    for (size_t i = 0; i < reader.begins.count; i++) {
        const struct marker *begin = reader.begins.items[i];
        if (table_get(&reader.regions, begin->place.file) == begin) {
            report_error(begin->place, "ASYNC_BEGIN has no ASYNC_END in this file");
            report_cure("add ASYNC_END after the last function that it should mark");
        }
    }
}
