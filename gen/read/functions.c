#include "read/functions.h"

#include "read/marks.h"
#include "read/types.h"

#include <string.h>

/* Every declaration of one function. */
struct sightings {
    struct list all;       /* of CXCursor */
    const CXCursor *chief; /* the first that marks it; NULL while none has */
    struct marker on;
};

struct reader {
    const struct unit *unit;
    CXFile only;
    struct header *header;
    struct type_reader types;
    struct table functions; /* symbol to struct sightings */
    struct table macros;    /* name to the CXCursor of its last definition */
    struct table regions;   /* file name to its open ASYNC_BEGIN, or NULL */
    struct list marked;     /* of struct sightings */
    struct list begins;     /* of struct marker */
};

static CXCursor *keep_cursor(CXCursor cursor)
{
    return memcpy(allocate(sizeof cursor), &cursor, sizeof cursor);
}

static void add_name(struct reader *reader, const char *name, struct place place)
{
    if (!table_get(&reader->header->names, name))
        table_put(&reader->header->names, name,
                  memcpy(allocate(sizeof place), &place, sizeof place));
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
        struct marker *begin = memcpy(allocate(sizeof marker), &marker, sizeof marker);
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
static void see_executor_markers(struct sightings *seen, const CXCursor *cursor, struct place place)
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
    struct sightings *seen = table_get(&reader->functions, symbol);
    if (!seen) {
        seen = allocate(sizeof *seen);
        table_put(&reader->functions, symbol, seen);
    }
    CXCursor *kept = keep_cursor(cursor);
    list_add(&seen->all, kept);
    if (!is_wanted(reader, cursor))
        return;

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
    if (parent.kind == CXCursor_TranslationUnit && is_wanted(reader, cursor))
        report_misplaced_markers(cursor);
    if (is_tag || cursor.kind == CXCursor_TypedefDecl)
        see_type_declaration(&reader->types, cursor);
    if (cursor.kind == CXCursor_FunctionDecl)
        see_function(reader, cursor, name, place);
    if (cursor.kind == CXCursor_StaticAssert && is_wanted(reader, cursor)) {
        struct marker marker = region_marker(cursor);
        if (marker.kind == MARKER_BEGIN || marker.kind == MARKER_END)
            see_region_marker(reader, marker);
    }
    return is_tag ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* The word that `name` is defined as, if it is a macro for one word; else NULL. */
static const char *alias_target(const struct reader *reader, const char *name)
{
    const CXCursor *macro = table_get(&reader->macros, name);
    if (!macro)
        return NULL;
    CXTranslationUnit tu = reader->unit->tu;
    CXToken *tokens;
    unsigned count;
    clang_tokenize(tu, clang_getCursorExtent(*macro), &tokens, &count);
    const char *target = count == 2 ? keep_string(clang_getTokenSpelling(tu, tokens[1])) : NULL;
    clang_disposeTokens(tu, tokens, count);
    return target;
}

/* "gzopen" where the header says so and a macro makes it "gzopen64". */
static const char *spelt_name(const struct reader *reader, CXCursor function, const char *symbol)
{
    const char *text = unit_text_at(reader->unit, clang_getCursorLocation(function));
    const char *spelt = copy_text(text, word_length(text));
    const char *name = spelt;
    for (int steps = 0; name && steps < MAX_NESTING; steps++) {
        if (strcmp(name, symbol) == 0)
            return spelt;
        name = alias_target(reader, name);
    }
    return symbol;
}

struct attribute_reader {
    struct function *function;
    bool has_unexposed;
};

static enum CXChildVisitResult read_attribute(CXCursor child, CXCursor parent, CXClientData data)
{
    struct attribute_reader *reader = data;
    struct function *function = reader->function;
    (void)parent;
    if (child.kind == CXCursor_AsmLabelAttr)
        function->traits |= TRAIT_ASM_LABEL;
    else if (child.kind == CXCursor_PureAttr)
        function->traits |= TRAIT_PURE;
    else if (child.kind == CXCursor_ConstAttr)
        function->traits |= TRAIT_CONST;
    else if (child.kind == CXCursor_VisibilityAttr)
        function->visibility = cursor_name(child);
    reader->has_unexposed |= child.kind == CXCursor_UnexposedAttr;
    return clang_isAttribute(child.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

/* libclang has no query for this: the attribute shows in the type, and the keyword in the text. */
static bool is_noreturn(CXCursor cursor, bool has_unexposed_attribute)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const char *after = spelling_parse(keep_string(clang_getTypeSpelling(type))).after;
    const char *rest = skip_brackets(after);
    static const char attribute[] = " __attribute__((noreturn))";
    if (rest && strncmp(rest, attribute, sizeof attribute - 1) == 0)
        return true;
    if (!has_unexposed_attribute)
        return false;
    const char *text = keep_string(clang_getCursorPrettyPrinted(cursor, NULL));
    return strstr(text, "_Noreturn") || strstr(text, "[[noreturn]]");
}

static void read_traits(CXCursor cursor, struct function *function)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    struct attribute_reader attributes = {function, false};
    clang_visitChildren(cursor, read_attribute, &attributes);
    if (clang_getCursorLinkage(cursor) == CXLinkage_Internal)
        function->traits |= TRAIT_STATIC;
    if (clang_Cursor_isFunctionInlined(cursor))
        function->traits |= TRAIT_INLINE;
    if (clang_isCursorDefinition(cursor))
        function->traits |= TRAIT_DEFINED;
    if (type.kind == CXType_FunctionNoProto)
        function->traits |= TRAIT_UNPROTOTYPED;
    else if (clang_isFunctionTypeVariadic(type))
        function->traits |= TRAIT_VARIADIC;
    if (clang_getFunctionTypeCallingConv(type) != CXCallingConv_C)
        function->traits |= TRAIT_CONVENTION;
    if (is_noreturn(cursor, attributes.has_unexposed))
        function->traits |= TRAIT_NORETURN;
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

static struct handler read_handler(const struct reader *reader, const struct slot *slot,
                                   const char *name)
{
    struct handler handler = {name, false};
    const struct sightings *seen = name ? table_get(&reader->functions, name) : NULL;
    if (seen && slot->type.kind == TYPE_RECORD) {
        CXType type = clang_getCursorType(*(const CXCursor *)seen->all.items[0]);
        handler.takes_address =
            clang_getCanonicalType(clang_getArgType(type, 0)).kind == CXType_Pointer;
    }
    return handler;
}

/* The slot has its own markers already. */
static void read_slot_type(struct reader *reader, struct slot *slot, CXType type)
{
    slot->type = read_type(&reader->types, type);
    if (slot->marker.kind == MARKER_NONE) {
        slot->marker = inherited_marker(&reader->types, type, &slot->type);
        slot->marker_is_inherited = slot->marker.kind != MARKER_NONE;
    }
    slot->retain = read_handler(reader, slot, marker_retain(slot->marker));
    slot->release = read_handler(reader, slot, marker_release(slot->marker));
    /* A type's functions that take pointers may well free them, so they never get a copy. */
    if (slot->marker_is_inherited && slot->release.takes_address) {
        slot->marker = marker_parse("", NOWHERE);
        slot->retain = slot->release = (struct handler){NULL, false};
    }
}

/* The declaration whose parameter names count: the first here to name any, or to size a copy. */
static CXCursor naming_declaration(const struct reader *reader, const struct sightings *seen)
{
    const CXCursor *named = NULL;
    for (size_t i = 0; i < seen->all.count; i++) {
        const CXCursor *cursor = seen->all.items[i];
        if (!is_wanted(reader, *cursor))
            continue;
        for (int at = 0; at < clang_Cursor_getNumArguments(*cursor); at++) {
            CXCursor parameter = clang_Cursor_getArgument(*cursor, (unsigned)at);
            if (first_lifetime_marker(parameter).kind == MARKER_COPY)
                return *cursor;
            if (!named && *cursor_name(parameter))
                named = cursor;
        }
    }
    return named ? *named : *seen->chief;
}

static void read_slots(struct reader *reader, const struct sightings *seen,
                       struct function *function)
{
    CXCursor naming = seen->all.count > 1 ? naming_declaration(reader, seen) : *seen->chief;
    /* The last declaration has inherited the markers of all the others. */
    CXCursor last = *(const CXCursor *)seen->all.items[seen->all.count - 1];
    int count = clang_Cursor_getNumArguments(naming);
    function->parameter_count = count > 0 ? (size_t)count : 0;
    function->parameters = allocate(function->parameter_count * sizeof *function->parameters);
    for (unsigned i = 0; i < function->parameter_count; i++) {
        CXCursor parameter = clang_Cursor_getArgument(naming, i);
        struct slot *slot = &function->parameters[i];
        slot->name = cursor_name(parameter);
        slot->place = cursor_place(parameter);
        if (!slot->place.line)
            slot->place = function->place;
        merge_lifetime_markers(slot, clang_Cursor_getArgument(last, i));
        read_slot_type(reader, slot, clang_getCursorType(parameter));
    }
    function->result.name = "";
    function->result.place = function->place;
    merge_lifetime_markers(&function->result, last);
    read_slot_type(reader, &function->result, clang_getCursorResultType(*seen->chief));
}

static struct function *read_function(struct reader *reader, const struct sightings *seen)
{
    struct function *function = allocate(sizeof *function);
    function->symbol = cursor_name(*seen->chief);
    function->name = spelt_name(reader, *seen->chief, function->symbol);
    function->place = cursor_place(*seen->chief);
    function->executor = seen->on.argument;
    function->executor_place = seen->on.place;
    function->is_in_region = seen->on.kind == MARKER_BEGIN;
    function->is_also_macro = table_get(&reader->macros, function->name) != NULL;
    for (size_t i = 0; i < seen->all.count; i++)
        read_traits(*(const CXCursor *)seen->all.items[i], function);
    read_slots(reader, seen, function);
    return function;
}

/* Two headers that both mark a function would both define its stubs. */
static void report_marked_elsewhere(const struct sightings *seen, const struct function *function)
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
    struct reader reader = {
        .unit = unit, .only = file, .header = header, .types = type_reader_for(unit)};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->tu), see, &reader);
    for (size_t i = 0; i < reader.marked.count; i++) {
        struct function *function = read_function(&reader, reader.marked.items[i]);
        report_marked_elsewhere(reader.marked.items[i], function);
        list_add(&header->functions, function);
    }
    for (size_t i = 0; i < reader.begins.count; i++) {
        const struct marker *begin = reader.begins.items[i];
        if (table_get(&reader.regions, begin->place.file) == begin) {
            report_error(begin->place, "ASYNC_BEGIN has no ASYNC_END in this file");
            report_cure("add ASYNC_END after the last function that it should mark");
        }
    }
}
