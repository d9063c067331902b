#include "read/types.h"

#include "read/marks.h"

#include <string.h>

struct type_reader type_reader_for(const struct unit *unit)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(unit->tu);
    struct type_reader reader = {.pointer_size =
                                     (size_t)clang_TargetInfo_getPointerWidth(target) / 8};
    clang_TargetInfo_dispose(target);
    return reader;
}

static CXType canonical(CXType type)
{
    return clang_getCanonicalType(type);
}

static const char *printed(CXType type)
{
    return keep_string(clang_getTypeSpelling(type));
}

static bool is_nameless(const char *spelling)
{
    return strstr(spelling, "(unnamed") || strstr(spelling, "(anonymous");
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

static bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

static bool is_qualified(CXType type)
{
    return clang_isConstQualifiedType(type) || clang_isVolatileQualifiedType(type) ||
           clang_isRestrictQualifiedType(type);
}

/* What a typedef or a tag's name stands for; an invalid type if `type` is neither. */
static CXType unwrap(CXType type)
{
    if (type.kind == CXType_Typedef)
        return clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type)
                                          : (CXType){.kind = CXType_Invalid};
}

/* What a pointer points to or an array holds, keeping what typedef names it can. */
static CXType target_of(CXType type)
{
    while (unwrap(type).kind != CXType_Invalid)
        type = unwrap(type);
    if (type.kind != CXType_Pointer && !is_array(type))
        type = canonical(type);
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

static bool has_typedef(CXType type, const char *name)
{
    for (; type.kind != CXType_Invalid; type = unwrap(type))
        if (type.kind == CXType_Typedef &&
            strcmp(cursor_name(clang_getTypeDeclaration(type)), name) == 0)
            return true;
    return false;
}

static bool is_future(CXType type)
{
    CXType function = clang_getPointeeType(clang_getPointeeType(canonical(type)));
    if (function.kind != CXType_FunctionProto || clang_getNumArgTypes(function) != 1)
        return false;
    CXType tag = clang_getPointeeType(clang_getArgType(function, 0));
    return strcmp(cursor_name(clang_getTypeDeclaration(tag)), "async_tag") == 0;
}

static bool is_variably_modified(CXType type)
{
    type = canonical(type);
    while (type.kind != CXType_VariableArray && (is_array(type) || type.kind == CXType_Pointer))
        type = target_of(type);
    return type.kind == CXType_VariableArray;
}

struct contents {
    bool pointer, flexible_array, too_deep;
};

struct walk {
    struct type_reader *reader;
    CXCursor record;
    unsigned depth;
    struct contents found;
};

static struct contents contents_of(struct type_reader *reader, CXType type, unsigned depth);

static enum CXVisitorResult visit_field(CXCursor field, CXClientData data)
{
    struct walk *walk = data;
    CXType type = canonical(clang_getCursorType(field));
    struct contents inner = contents_of(walk->reader, type, walk->depth + 1);
    walk->found.pointer |= inner.pointer;
    walk->found.flexible_array |= inner.flexible_array || type.kind == CXType_IncompleteArray;
    walk->found.too_deep |= inner.too_deep;
    return inner.too_deep ? CXVisit_Break : CXVisit_Continue;
}

static struct contents contents_of(struct type_reader *reader, CXType type, unsigned depth)
{
    type = canonical(type);
    while (is_array(type) || type.kind == CXType_Atomic)
        type = canonical(is_array(type) ? target_of(type) : clang_Type_getValueType(type));
    if (type.kind != CXType_Record)
        return (struct contents){.pointer =
                                     type.kind == CXType_Pointer && !is_function(target_of(type))};
    if (depth == MAX_NESTING)
        return (struct contents){.too_deep = true};

    CXCursor record = clang_getTypeDeclaration(type);
    const char *key = format("%u", clang_hashCursor(record));
    struct walk *walk = table_get(&reader->records, key);
    if (!walk || !clang_equalCursors(walk->record, record)) {
        walk = allocate(sizeof *walk);
        *walk = (struct walk){.reader = reader, .record = record, .depth = depth};
        clang_Type_visitFields(type, visit_field, walk);
        if (!walk->found.too_deep)
            table_put(&reader->records, key, walk);
    }
    return walk->found;
}

/* The type as written, unless that hides what a frame must know or names a parameter. */
static CXType plainest(CXType type)
{
    CXType whole = canonical(type);
    bool hides = (is_array(whole) && !is_array(type)) || strstr(printed(type), "typeof (");
    for (CXType inner = unwrap(type); inner.kind != CXType_Invalid; inner = unwrap(inner))
        hides = hides || is_qualified(inner);
    return hides && !is_nameless(printed(whole)) ? whole : type;
}

static struct element read_element(struct type_reader *reader, CXType target, bool is_const)
{
    struct element element = {.is_row = is_array(canonical(target))};
    struct spelling spelling = spelling_parse(printed(target));
    while (is_array(target) && is_variably_modified(target)) {
        const char *bound;
        spelling = spelling_element(spelling, &bound);
        element.row_length = element.row_length ? format("%s * (%s)", element.row_length, bound)
                                                : format("(%s)", bound);
        target = target_of(target);
    }
    CXType whole = canonical(target);
    struct contents contents = contents_of(reader, whole, 0);
    element.name = spelling_name(spelling);
    element.is_const = is_const || clang_isConstQualifiedType(whole);
    element.is_void = whole.kind == CXType_Void;
    element.is_char = whole.kind == CXType_Char_S || whole.kind == CXType_Char_U;
    element.is_character =
        element.is_char || whole.kind == CXType_SChar || whole.kind == CXType_UChar;
    element.is_sized = element.is_void || (clang_Type_getSizeOf(target) > 0 &&
                                           !contents.flexible_array && !is_nameless(element.name));
    element.holds_pointer = contents.pointer || contents.too_deep;
    element.align =
        element.is_sized && !element.is_void ? (size_t)clang_Type_getAlignOf(target) : 1;
    return element;
}

static bool is_declared_in_prototype(CXType type)
{
    type = canonical(type);
    while (is_array(type) || type.kind == CXType_Pointer)
        type = canonical(target_of(type));
    CXCursor tag = clang_getTypeDeclaration(type);
    return clang_isDeclaration(tag.kind) &&
           clang_getCursorSemanticParent(tag).kind == CXCursor_FunctionDecl;
}

static enum type_flaw flaw_of(CXType type, const struct type *described)
{
    const char *name = spelling_name(described->spelling);
    if (has_typedef(type, "__builtin_va_list") || strstr(name, "struct __va_list"))
        return FLAW_VA_LIST;
    if (is_nameless(name))
        return FLAW_UNNAMED;
    if (described->is_variably_modified && strstr(name, "[*]"))
        return FLAW_STAR_BOUND;
    if (is_declared_in_prototype(type))
        return FLAW_PROTOTYPE_SCOPE;
    return described->flaw;
}

static void describe_pointer(struct type_reader *reader, CXType type, struct type *described)
{
    CXType whole = canonical(type);
    described->size = described->align = reader->pointer_size;
    if (is_array(whole) && !is_array(type)) {
        /* A typedef is the only name that its elements have. */
        described->spelling.before = format("__typeof__(**(%s *)0) *", described->declared.before);
    } else if (is_array(whole)) {
        const char *bound;
        described->spelling = spelling_pointer_to(spelling_element(described->declared, &bound));
        described->bound = *bound && strcmp(bound, "*") != 0 ? bound : NULL;
        if (strcmp(bound, "*") == 0) /* which a definition cannot say */
            described->declared = described->spelling;
    } else if (is_function(whole)) {
        described->spelling = spelling_pointer_to(described->declared);
    }
    if (is_function(whole) || is_function(canonical(target_of(type)))) {
        described->kind = TYPE_SCALAR;
        return;
    }

    CXType target = target_of(type);
    described->kind = is_future(type) ? TYPE_FUTURE : TYPE_POINTER;
    described->holds_pointer = true;
    described->is_variably_modified = is_variably_modified(target);
    /* A canonical array has its elements' qualifiers. */
    described->element =
        read_element(reader, target, is_array(whole) && clang_isConstQualifiedType(whole));
    if (described->element.is_const && !described->is_variably_modified &&
        !is_nameless(printed(canonical(target))))
        described->writable = spelling_name(
            spelling_pointer_to(spelling_unqualified(spelling_parse(printed(canonical(target))))));
}

static void describe_value(struct type_reader *reader, CXType type, struct type *described)
{
    enum CXTypeKind kind = canonical(type).kind;
    struct contents contents = contents_of(reader, type, 0);
    if (kind == CXType_Record)
        described->kind = TYPE_RECORD;
    else
        described->kind =
            kind >= CXType_Char_U && kind <= CXType_Int128 ? TYPE_INTEGER : TYPE_SCALAR;
    described->holds_pointer = contents.pointer;
    described->is_size = has_typedef(type, "size_t") || has_typedef(type, "ssize_t");
    if (clang_Type_getSizeOf(type) <= 0 || contents.flexible_array) {
        described->flaw = FLAW_INCOMPLETE;
    } else if (contents.too_deep) {
        described->flaw = FLAW_TOO_DEEP;
    } else {
        described->size = (size_t)clang_Type_getSizeOf(type);
        described->align = (size_t)clang_Type_getAlignOf(type);
    }
}

struct type read_type(struct type_reader *reader, CXType type)
{
    CXType plain = plainest(type);
    CXType whole = canonical(type);
    struct type described = {.kind = TYPE_VOID, .align = 1};
    described.declared = spelling_parse(printed(plain));
    described.spelling = spelling_unqualified(described.declared);
    if (whole.kind == CXType_Pointer || is_array(whole) || is_function(whole))
        describe_pointer(reader, plain, &described);
    else if (whole.kind != CXType_Void)
        describe_value(reader, plain, &described);
    described.flaw = flaw_of(type, &described);
    return described;
}

/* What every declaration of one typedef or tag has in common. */
static const char *type_key(CXCursor declaration)
{
    if (declaration.kind == CXCursor_TypedefDecl)
        return cursor_name(declaration);
    return keep_string(clang_getCursorUSR(declaration));
}

void see_type_declaration(struct type_reader *reader, CXCursor declaration)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        struct marker *marker = markers.items[i];
        if (!marker_is_lifetime(*marker))
            continue;
        const char *key = type_key(declaration);
        struct marker *kept = table_get(&reader->markers, key);
        if (kept)
            merge_marker(kept, *marker);
        else
            table_put(&reader->markers, key, marker);
    }
}

/* The nearest marker along a chain of typedefs, or on the struct that ends it. */
static struct marker marker_in_chain(const struct type_reader *reader, CXType type)
{
    CXType whole = canonical(type);
    const struct marker *marker = NULL;
    for (; !marker && type.kind != CXType_Invalid; type = unwrap(type))
        if (type.kind == CXType_Typedef)
            marker = table_get(&reader->markers, type_key(clang_getTypeDeclaration(type)));
    if (!marker && whole.kind == CXType_Record)
        marker = table_get(&reader->markers, type_key(clang_getTypeDeclaration(whole)));
    return marker ? *marker : marker_parse("", NOWHERE);
}

struct marker inherited_marker(const struct type_reader *reader, CXType type,
                               const struct type *described)
{
    struct marker none = marker_parse("", NOWHERE);
    /* A struct's marker is about pointers to it, or within it. */
    if (described->kind == TYPE_RECORD && !described->holds_pointer)
        return none;
    struct marker marker = marker_in_chain(reader, type);
    if (marker.kind != MARKER_NONE || described->kind != TYPE_POINTER)
        return marker;

    CXType target = target_of(type);
    if (canonical(target).kind != CXType_Record || is_array(canonical(type)))
        return none;
    marker = marker_in_chain(reader, target);
    /* A pointer to const is for looking at the object, so it cannot be assumed to hand it over. */
    return marker.kind == MARKER_OWN && described->element.is_const ? none : marker;
}
