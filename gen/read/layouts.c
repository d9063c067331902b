#include "read/layouts.h"

#include "read/sugar.h"
#include "read/types.h"

struct known_record {
    CXCursor declaration;
    const struct layout *layout;
};

/* The members of one struct or union, which may be an anonymous part of `layout`. */
struct fields {
    struct layout_reader *reader;
    struct layout *layout;
    bool is_union;
    size_t bytes;        /* in the counted members */
    size_t first, count; /* of a union: where the members of its largest field are in the list */
};

static struct layout *add_layout(struct layout_reader *reader, const char *title)
{
    struct layout *layout = allocate(sizeof *layout);
    list_add(reader->layouts, layout);
    layout->number = reader->layouts->count;
    layout->title = title;
    return layout;
}

static const char *record_key(CXType type)
{
    return format("%u", clang_hashCursor(clang_getTypeDeclaration(canonical(type))));
}

static const struct layout *known_layout(const struct layout_reader *reader, CXType type)
{
    const struct known_record *known = table_get(&reader->records, record_key(type));
    CXCursor declaration = clang_getTypeDeclaration(canonical(type));
    return known && clang_equalCursors(known->declaration, declaration) ? known->layout : NULL;
}

/* The system's structs have private members, which differ from one C library to the next. */
static bool has_open_members(CXType type)
{
    return canonical(type).kind == CXType_Record && !is_from_system(canonical(type));
}

static size_t read_fields(struct layout_reader *reader, struct layout *layout, CXType record);

static void read_record(struct layout_reader *reader, struct layout *layout, CXType type)
{
    struct known_record *known = allocate(sizeof *known);
    *known = (struct known_record){clang_getTypeDeclaration(canonical(type)), layout};
    table_put(&reader->records, record_key(type), known);
    size_t counted = read_fields(reader, layout, type);
    size_t size = (size_t)clang_Type_getSizeOf(canonical(type));
    /* A small union would only grow to the size of a pointer. */
    size_t grown = size < reader->pointer_size ? reader->pointer_size : size + reader->pointer_size;
    layout->room_for_pointer = grown - counted;
}

/* NULL if nothing can be asserted of it. */
static struct member *add_member(struct layout_reader *reader, struct layout *layout,
                                 const char *name, CXType type)
{
    struct member *member = allocate(sizeof *member);
    member->name = name;
    for (; is_array(canonical(type)); type = target_of(type))
        member->rank++;
    CXType whole = canonical(type);
    CXType value = whole.kind == CXType_Atomic ? canonical(clang_Type_getValueType(whole)) : whole;

    if (has_open_members(type)) {
        member->kind = MEMBER_RECORD;
        member->layout = known_layout(reader, type);
    } else if (whole.kind == CXType_Pointer) {
        member->kind = MEMBER_CALLBACK;
    } else if (value.kind == CXType_Record || value.kind == CXType_Pointer) {
        if (is_nameless(type))
            return NULL;
        member->kind = MEMBER_EXACT;
        member->type = unqualified_name(type);
    }
    if (member->kind == MEMBER_RECORD && !member->layout) {
        struct layout *inner =
            add_layout(reader, is_nameless(type) ? layout->title : unqualified_name(type));
        inner->outer = layout;
        inner->within = member;
        member->layout = inner;
        read_record(reader, inner, type);
    }
    list_add(&layout->members, member);
    return member;
}

static void uncount(const struct layout *layout, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        ((struct member *)layout->members.items[i])->is_counted = false;
}

/* Returns how many bytes the members that it adds account for. */
static size_t read_field(struct layout_reader *reader, struct layout *layout, CXCursor field)
{
    const char *name = cursor_name(field);
    CXType type = clang_getCursorType(field);
    const CXCursor *macro = table_get(reader->macros, name);
    if (!is_identifier(name))
        return canonical(type).kind == CXType_Record ? read_fields(reader, layout, type) : 0;
    /* Generated code cannot name a member that a macro has since replaced. */
    if (clang_Type_getSizeOf(type) <= 0 || (macro && !clang_Cursor_isMacroFunctionLike(*macro)))
        return 0;
    struct member *member = add_member(reader, layout, name, type);
    if (!member || clang_Cursor_isBitField(field))
        return 0;
    member->is_counted = true;
    return (size_t)clang_Type_getSizeOf(type);
}

static enum CXVisitorResult visit_field(CXCursor field, CXClientData data)
{
    struct fields *fields = data;
    size_t first = fields->layout->members.count;
    size_t bytes = read_field(fields->reader, fields->layout, field);
    size_t count = fields->layout->members.count - first;
    if (!fields->is_union) {
        fields->bytes += bytes;
    } else if (bytes > fields->bytes) {
        uncount(fields->layout, fields->first, fields->count);
        *fields = (struct fields){fields->reader, fields->layout, true, bytes, first, count};
    } else {
        uncount(fields->layout, first, count);
    }
    return CXVisit_Continue;
}

static size_t read_fields(struct layout_reader *reader, struct layout *layout, CXType record)
{
    CXCursor declaration = clang_getTypeDeclaration(canonical(record));
    struct fields fields = {
        .reader = reader, .layout = layout, .is_union = declaration.kind == CXCursor_UnionDecl};
    clang_Type_visitFields(canonical(record), visit_field, &fields);
    return fields.bytes;
}

/* Whether the header's own typedefs or structs decide what the type is. */
static bool can_drift(CXType type)
{
    while (is_array(type))
        type = target_of(type);
    if (type.kind == CXType_Elaborated)
        type = unwrap(type);
    return has_open_members(type) || (type.kind == CXType_Typedef && !is_from_system(type));
}

/* NULL if the type needs no layout, or has one under this name. */
static struct layout *add_named(struct layout_reader *reader, CXType type)
{
    const char *name = unqualified_name(type);
    if (!can_drift(type) || is_nameless(type) || table_get(&reader->names, name))
        return NULL;
    struct layout *layout = add_layout(reader, name);
    layout->type = name;
    table_put(&reader->names, name, layout);
    return layout;
}

static void read_value(struct layout_reader *reader, CXType type)
{
    struct layout *layout = add_named(reader, type);
    if (layout && has_open_members(type) && !known_layout(reader, type))
        read_record(reader, layout, type);
    else if (layout)
        add_member(reader, layout, "", canonical(type));
}

/* A type that must stay exactly what it is. */
static void read_exact(struct layout_reader *reader, CXType type, const char *meaning)
{
    struct layout *layout = add_named(reader, type);
    if (!layout)
        return;
    struct member *member = allocate(sizeof *member);
    *member = (struct member){.name = "", .kind = MEMBER_EXACT, .type = meaning};
    list_add(&layout->members, member);
}

static void read_copied(struct layout_reader *reader, const struct slot *slot, CXType type)
{
    const struct element *element = &slot->type.element;
    CXType target = target_of(type);
    if (element->holds_pointer || is_nameless(target))
        return;
    if (!is_array(canonical(type)) && !slot->type.is_variably_modified)
        read_exact(reader, type,
                   spelling_name(spelling_pointer_to(spelling_parse(printed(target)))));
    while (is_array(target))
        target = target_of(target);
    if (is_character(target))
        read_exact(reader, target, unqualified_name(canonical(target)));
    else if (element->size)
        read_value(reader, target);
}

void read_layouts(struct layout_reader *reader, const struct slot *slot, CXType type)
{
    enum marker_kind marker = slot->marker.kind;
    type = plainest(type);
    if (slot->type.kind == TYPE_VOID || slot->type.flaw != FLAW_NONE ||
        is_function(canonical(type)))
        return;
    if (slot->type.kind == TYPE_POINTER &&
        (marker == MARKER_NONE || marker == MARKER_STRING || marker_counts(slot->marker)))
        read_copied(reader, slot, type);
    else if (!slot->type.holds_pointer)
        read_value(reader, type);
}
