#include "read/contents.h"

#include "read/sugar.h"

#include <string.h>

struct walk {
    struct contents_reader *reader;
    CXCursor record;
    unsigned depth, fields;
    bool ends_in_none; /* the last field so far is an array of no elements */
    struct contents found;
};

static struct contents contents_at(struct contents_reader *reader, CXType type, unsigned depth);

bool is_handle(const struct contents_reader *reader, CXType type)
{
    while (is_array(canonical(type)))
        type = target_of(type);
    return canonical(type).kind != CXType_Record &&
           marker_handler(marker_of_type(reader->marks, type), ROLE_RELEASE);
}

static enum CXVisitorResult visit_field(CXCursor field, CXClientData data)
{
    struct walk *walk = data;
    struct contents *found = &walk->found;
    CXType type = canonical(clang_getCursorType(field));
    struct contents inner = contents_at(walk->reader, type, walk->depth + 1);
    long long length = type.kind == CXType_ConstantArray ? clang_getArraySize(type) : -1;
    bool is_union = walk->record.kind == CXCursor_UnionDecl;

    found->pointer |= inner.pointer || is_handle(walk->reader, clang_getCursorType(field));
    found->text |= inner.text;
    found->too_deep |= inner.too_deep;
    found->flexible_array |=
        inner.flexible_array || type.kind == CXType_IncompleteArray || (is_union && length == 0);
    if (is_union)
        found->ends_in_one = length == 1 && (walk->fields == 0 || found->ends_in_one);
    else
        found->ends_in_one = is_array(type) ? length == 1 && walk->fields > 0 : inner.ends_in_one;
    walk->ends_in_none = length == 0;
    walk->fields++;
    return inner.too_deep ? CXVisit_Break : CXVisit_Continue;
}

static struct contents contents_of_record(struct contents_reader *reader, CXType type,
                                          unsigned depth)
{
    CXCursor record = clang_getTypeDeclaration(type);
    const char *key = format("%u", clang_hashCursor(record));
    struct walk *walk = table_get(&reader->records, key);
    if (walk && clang_equalCursors(walk->record, record))
        return walk->found;

    walk = allocate(sizeof *walk);
    *walk = (struct walk){.reader = reader, .record = record, .depth = depth};
    clang_Type_visitFields(type, visit_field, walk);
    walk->found.flexible_array |= walk->ends_in_none;
    /* A FILE and a struct tm have such pointers, but only to the C library's own memory. */
    const char *tag = cursor_name(record);
    walk->found.text &= strcmp(tag, "_IO_FILE") != 0 && strcmp(tag, "tm") != 0;
    if (!walk->found.too_deep)
        table_put(&reader->records, key, walk);
    return walk->found;
}

static struct contents contents_at(struct contents_reader *reader, CXType type, unsigned depth)
{
    type = canonical(type);
    while (is_array(type) || type.kind == CXType_Atomic)
        type = canonical(is_array(type) ? target_of(type) : clang_Type_getValueType(type));
    if (type.kind == CXType_Pointer) {
        CXType target = target_of(type);
        return (struct contents){.pointer = !is_function(target),
                                 .text = is_character(target) || target.kind == CXType_Void};
    }
    if (type.kind != CXType_Record)
        return (struct contents){0};
    if (depth == MAX_NESTING)
        return (struct contents){.too_deep = true};
    return contents_of_record(reader, type, depth);
}

bool leads_to_text(struct contents_reader *reader, CXType type)
{
    while (canonical(type).kind == CXType_Pointer && !contents_of(reader, type).text)
        type = target_of(canonical(type));
    return contents_of(reader, type).text;
}

struct contents contents_of(struct contents_reader *reader, CXType type)
{
    return contents_at(reader, type, 0);
}
