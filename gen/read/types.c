#include "read/types.h"

#include "read/sugar.h"

#include <string.h>

struct type_reader type_reader_for(const struct unit *unit, const struct type_marks *marks)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(unit->tu);
    struct type_reader reader = {.pointer_size =
                                     (size_t)clang_TargetInfo_getPointerWidth(target) / 8,
                                 .contents.marks = marks};
    clang_TargetInfo_dispose(target);
    return reader;
}

static bool is_qualified(CXType type)
{
    return clang_isConstQualifiedType(type) || clang_isVolatileQualifiedType(type) ||
           clang_isRestrictQualifiedType(type);
}

static bool has_typedef(CXType type, const char *name)
{
    for (; type.kind != CXType_Invalid; type = unwrap(type))
        if (type.kind == CXType_Typedef &&
            strcmp(cursor_name(clang_getTypeDeclaration(type)), name) == 0)
            return true;
    return false;
}

/* Whether a typedef on the way is like size_t, socklen_t, gsize or ptrdiff_t. */
static bool is_size(CXType type)
{
    for (; type.kind != CXType_Invalid; type = unwrap(type)) {
        if (type.kind != CXType_Typedef)
            continue;
        const char *name = cursor_name(clang_getTypeDeclaration(type));
        if (strcasestr(name, "size") || strcasestr(name, "len_t") || strcasestr(name, "length") ||
            strcmp(name, "ptrdiff_t") == 0)
            return true;
    }
    return false;
}

static bool is_integer(CXType type)
{
    return canonical(type).kind >= CXType_Char_U && canonical(type).kind <= CXType_Int128;
}

static bool is_future(CXType type)
{
    CXType function = clang_getPointeeType(clang_getPointeeType(canonical(type)));
    if (function.kind != CXType_FunctionProto || clang_getNumArgTypes(function) != 1)
        return false;
    CXType tag = clang_getPointeeType(clang_getArgType(function, 0));
    return strcmp(cursor_name(clang_getTypeDeclaration(tag)), "async_tag") == 0;
}

bool is_variably_modified(CXType type)
{
    type = canonical(type);
    while (type.kind != CXType_VariableArray && (is_array(type) || type.kind == CXType_Pointer))
        type = target_of(type);
    return type.kind == CXType_VariableArray;
}

const char *unqualified_name(CXType type)
{
    return spelling_name(spelling_unqualified(spelling_parse(printed(type))));
}

/* The type as written, unless that hides what a frame must know or names a parameter. */
CXType plainest(CXType type)
{
    CXType whole = canonical(type);
    const char *text = printed(type);
    bool hides = (is_array(whole) && !is_array(type)) || strstr(text, "typeof (") ||
                 strstr(text, "typeof_unqual") ||
                 (!is_array(whole) && is_qualified(whole) && !is_qualified(type));
    for (CXType inner = unwrap(type); inner.kind != CXType_Invalid; inner = unwrap(inner))
        hides = hides || is_qualified(inner);
    return hides && !is_nameless(whole) ? whole : type;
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
    struct contents contents = contents_of(&reader->contents, whole);
    element.name = spelling_name(spelling);
    element.is_const = is_const || clang_isConstQualifiedType(whole);
    element.is_void = whole.kind == CXType_Void;
    element.is_char = whole.kind == CXType_Char_S || whole.kind == CXType_Char_U;
    element.is_character = is_character(whole);
    element.is_record = whole.kind == CXType_Record;
    element.is_integer = is_integer(whole);
    element.is_size = element.is_integer && is_size(target);
    const char *tag = element.is_record ? cursor_name(clang_getTypeDeclaration(whole)) : "";
    element.is_socket_address = strcmp(tag, "sockaddr") == 0;
    element.is_family_address = starts_with(tag, "sockaddr_");
    element.is_open_ended = contents.flexible_array || (element.is_record && contents.ends_in_one);
    element.holds_pointer = contents.pointer || contents.too_deep;
    element.holds_text = leads_to_text(&reader->contents, whole);
    element.align = 1;
    if (!element.is_void && clang_Type_getSizeOf(target) > 0 && !is_nameless(target)) {
        element.size = (size_t)clang_Type_getSizeOf(target);
        element.align = (size_t)clang_Type_getAlignOf(target);
    }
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

static enum type_flaw flaw_of(CXType type, CXType plain, const struct type *described)
{
    const char *name = spelling_name(described->spelling);
    if (has_typedef(type, "__builtin_va_list") || strstr(name, "struct __va_list"))
        return FLAW_VA_LIST;
    if (is_nameless(plain))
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
    described->holds_text = described->element.is_character || described->element.is_void ||
                            described->element.holds_text;
    if (described->element.is_const && !described->is_variably_modified &&
        !is_nameless(canonical(target)))
        described->writable = spelling_name(
            spelling_pointer_to(spelling_unqualified(spelling_parse(printed(canonical(target))))));
}

static void describe_value(struct type_reader *reader, CXType type, struct type *described)
{
    struct contents contents = contents_of(&reader->contents, type);
    if (canonical(type).kind == CXType_Record)
        described->kind = TYPE_RECORD;
    else
        described->kind = is_integer(type) ? TYPE_INTEGER : TYPE_SCALAR;
    described->holds_pointer = contents.pointer;
    described->holds_text = contents.text;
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
    described.is_integral =
        is_integer(type) || whole.kind == CXType_Enum || whole.kind == CXType_Bool;
    described.is_array = is_array(whole);
    described.is_size = described.kind == TYPE_INTEGER && is_size(type);
    described.is_byte_count = has_typedef(type, "socklen_t");
    described.flaw = flaw_of(type, plain, &described);
    return described;
}
