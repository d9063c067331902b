#include "read/shapes.h"

#include "read/marks.h"
#include "read/sugar.h"

#include <asyncgen/schema.h>

/* Where a type was met. */
struct site {
    const char *object; /* an expression of that type; NULL for a bit-field */
    unsigned depth;     /* of the structs and arrays around it */
};

struct known_tag {
    CXCursor declaration;
    struct shape *shape;
};

/* The members of one struct, which may be an anonymous part of `shape`. */
struct members {
    struct shape_reader *reader;
    struct shape *shape;
    unsigned depth;
    bool is_const;
    struct list *cursors; /* one for each of the shape's fields */
    struct text values;   /* for its initializer */
};

static struct shape *shape_at(struct shape_reader *reader, CXType type, struct site site);

static struct shape *new_shape(enum shape_kind kind, const char *type)
{
    struct shape *shape = allocate(sizeof *shape);
    *shape = (struct shape){.kind = kind, .type = type, .holds_string = kind == SHAPE_STRING};
    return shape;
}

static struct shape *named_shape(struct shape_reader *reader, enum shape_kind kind,
                                 const char *type)
{
    struct shape *shape = table_get(&reader->named, type);
    if (!shape) {
        shape = new_shape(kind, type);
        table_put(&reader->named, type, shape);
    }
    return shape;
}

static void add_part(struct shape *whole, const struct shape *part)
{
    whole->holds_string |= part->holds_string;
    if (part->depth >= whole->depth)
        whole->depth = part->depth + 1;
}

static struct shape *too_deep(void)
{
    struct shape *shape = new_shape(SHAPE_TOO_DEEP, "");
    shape->depth = ASYNC_MAX_STORED_DEPTH + 1;
    return shape;
}

static enum shape_kind kind_of_number(CXType type)
{
    switch (canonical(type).kind) {
    case CXType_Bool:
        return SHAPE_BOOL;
    case CXType_Char_S:
    case CXType_Char_U:
        return SHAPE_CHAR;
    case CXType_SChar:
    case CXType_UChar:
    case CXType_Short:
    case CXType_UShort:
    case CXType_Int:
    case CXType_UInt:
    case CXType_Long:
    case CXType_ULong:
    case CXType_LongLong:
    case CXType_ULongLong:
        return SHAPE_INTEGER;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
        return SHAPE_FLOAT;
    case CXType_Atomic:
        return SHAPE_ATOMIC;
    case CXType_Vector:
    case CXType_ExtVector:
        return SHAPE_VECTOR;
    default:
        return SHAPE_ODD_NUMBER;
    }
}

static struct shape *number_shape(struct shape_reader *reader, CXType type)
{
    const char *name = unqualified_name(plainest(type));
    struct shape *shape = named_shape(reader, kind_of_number(type), name);
    shape->is_typedef = unwrap(plainest(type)).kind != CXType_Invalid;
    return shape;
}

static struct shape *sequence_of(struct shape *shape, struct shape *element, size_t length)
{
    shape->element = element;
    shape->length = length;
    add_part(shape, element);
    return shape;
}

static struct shape *complex_shape(struct shape_reader *reader, CXType type)
{
    struct shape *part = number_shape(reader, clang_getElementType(canonical(type)));
    const char *name = unqualified_name(canonical(type));
    if (part->kind != SHAPE_FLOAT)
        return new_shape(SHAPE_ODD_NUMBER, name);
    return sequence_of(named_shape(reader, SHAPE_COMPLEX, name), part, 2);
}

static struct shape *pointer_shape(struct shape_reader *reader, CXType type)
{
    CXType target = canonical(target_of(type));
    if (kind_of_number(target) != SHAPE_CHAR || clang_isVolatileQualifiedType(target))
        return new_shape(is_function(target) ? SHAPE_CALLBACK : SHAPE_POINTER, "");
    return named_shape(reader, SHAPE_STRING,
                       clang_isConstQualifiedType(target) ? "const char *" : "char *");
}

static struct shape *array_shape(struct shape_reader *reader, CXType type, struct site site)
{
    long long length = clang_getArraySize(canonical(type));
    if (length <= 0)
        return new_shape(SHAPE_FLEXIBLE, "");
    struct shape *element = shape_at(reader, target_of(type),
                                     (struct site){format("%s[0]", site.object), site.depth + 1});
    const char *name = array_type(element, element->type, (size_t)length);
    bool is_shared = element->kind <= SHAPE_STRUCT && element->depth <= ASYNC_MAX_STORED_DEPTH;
    return sequence_of(is_shared ? named_shape(reader, SHAPE_ARRAY, name)
                                 : new_shape(SHAPE_ARRAY, name),
                       element, (size_t)length);
}

static bool is_also_macro(const struct shape_reader *reader, const char *name)
{
    const CXCursor *macro = table_get(reader->macros, name);
    return macro && !clang_Cursor_isMacroFunctionLike(*macro);
}

struct enumerators {
    const struct shape_reader *reader;
    struct shape *shape;
    bool may_grow; /* the system's enums gain names from one release to the next, at the end */
    struct table values;
};

static enum CXChildVisitResult visit_enumerator(CXCursor child, CXCursor parent, CXClientData data)
{
    struct enumerators *enumerators = data;
    (void)parent;
    if (child.kind != CXCursor_EnumConstantDecl)
        return CXChildVisit_Continue;
    char *name = format("%s", cursor_name(child));
    const char *value = format("%lld", clang_getEnumConstantDeclValue(child));
    list_add(&enumerators->shape->enumerators, name);
    if (is_also_macro(enumerators->reader, name))
        list_add(&enumerators->shape->macros, name);
    if (!enumerators->may_grow && !table_get(&enumerators->values, value))
        list_add(&enumerators->shape->cases, name);
    table_put(&enumerators->values, value, name);
    return CXChildVisit_Continue;
}

static const char *read_members(struct members members, CXType record);

/* Returns its value for an initializer. That is never 0, since compilers let {0} fill any type. */
static const char *add_field(struct members *members, CXCursor cursor, const char *name)
{
    struct shape *owner = members->shape;
    CXType type = clang_getCursorType(cursor);
    struct field *field = allocate(sizeof *field);
    *field = (struct field){
        .name = name,
        .fallback = NO_MARKER,
        .is_bit_field = clang_Cursor_isBitField(cursor),
        .is_const = members->is_const || clang_isConstQualifiedType(canonical(type)),
        .is_also_macro = is_also_macro(members->reader, name),
    };
    merge_markers_of_kind(&field->fallback, cursor, MARKER_DEFAULT);
    const char *object = format("ASYNC_STUB_MEMBER(%s, %s)", owner->type, name);
    field->shape = shape_at(members->reader, type,
                            (struct site){field->is_bit_field ? NULL : object, members->depth + 1});
    add_part(owner, field->shape);
    list_add(&owner->fields, field);
    list_add(members->cursors, keep_cursor(cursor));
    if (!field->is_bit_field && clang_Type_getSizeOf(type) > 0)
        owner->spare_bytes -= (size_t)clang_Type_getSizeOf(type);
    if (field->shape->kind == SHAPE_STRING)
        return "(char *)\"\"";
    return field->shape->kind == SHAPE_ARRAY || field->shape->kind == SHAPE_STRUCT ? "{}" : "1";
}

static enum CXVisitorResult visit_member(CXCursor cursor, CXClientData data)
{
    struct members *members = data;
    const char *name = cursor_name(cursor), *value;
    CXType type = canonical(clang_getCursorType(cursor));
    if (is_identifier(name)) {
        value = add_field(members, cursor, name);
    } else if (type.kind != CXType_Record) {
        return CXVisit_Continue; /* a bit-field that is only padding */
    } else if (clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl) {
        value = add_field(members, cursor, "");
    } else {
        struct members inner = *members;
        inner.is_const |= clang_isConstQualifiedType(type) != 0;
        value = read_members(inner, type);
    }
    text_format(&members->values, "%s%s", members->values.length ? ", " : "", value);
    return members->shape->depth > ASYNC_MAX_STORED_DEPTH ? CXVisit_Break : CXVisit_Continue;
}

/* Returns an initializer for the record. */
static const char *read_members(struct members members, CXType record)
{
    members.values = (struct text){0};
    clang_Type_visitFields(record, visit_member, &members);
    return format("{%s}", text_string(&members.values));
}

static struct slot *slots_of(struct shape_reader *reader, const struct shape *shape,
                             struct list cursors)
{
    struct slot *slots = allocate(cursors.count * sizeof *slots);
    for (size_t i = 0; i < cursors.count; i++) {
        CXCursor cursor = *(const CXCursor *)cursors.items[i];
        const struct field *field = shape->fields.items[i];
        slots[i] = (struct slot){
            .name = field->name, .is_member = true, .marker = first_lifetime_marker(cursor)};
        /* An array in a struct is not the pointer that an array parameter is. */
        if (field->shape->kind != SHAPE_ARRAY)
            slots[i].type = read_type(reader->types, clang_getCursorType(cursor));
    }
    return slots;
}

static void read_struct(struct shape_reader *reader, struct shape *shape, CXType type,
                        unsigned depth)
{
    struct list cursors = {0};
    shape->depth = 1;
    shape->spare_bytes = (size_t)clang_Type_getSizeOf(type);
    shape->initializer = read_members(
        (struct members){.reader = reader, .shape = shape, .depth = depth, .cursors = &cursors},
        type);
    if (shape->holds_string)
        shape->slots = slots_of(reader, shape, cursors);
}

/* A struct or an enum has one shape under all its names, unless a typedef changes its alignment. */
static struct shape *tag_shape(struct shape_reader *reader, CXType type, struct site site)
{
    CXType whole = canonical(type);
    CXCursor declaration = clang_getTypeDeclaration(whole);
    if (declaration.kind == CXCursor_UnionDecl)
        return new_shape(SHAPE_UNION, "");
    if (clang_Type_getSizeOf(whole) < 0)
        return new_shape(SHAPE_OPAQUE, "");
    if (whole.kind == CXType_Enum && clang_Type_getSizeOf(whole) > (long long)sizeof(uint64_t))
        return new_shape(SHAPE_ODD_NUMBER, unqualified_name(whole));
    const char *key = format("%u %lld", clang_hashCursor(declaration), clang_Type_getAlignOf(type));
    struct known_tag *known = table_get(&reader->tags, key);
    if (known && clang_equalCursors(known->declaration, declaration))
        return known->shape;

    CXType named = is_nameless(whole) || clang_Type_getAlignOf(type) != clang_Type_getAlignOf(whole)
                       ? type
                       : whole;
    struct shape *shape = new_shape(whole.kind == CXType_Enum ? SHAPE_ENUM : SHAPE_STRUCT, NULL);
    shape->is_nameless = is_nameless(named);
    if (!shape->is_nameless)
        shape->type = unqualified_name(named);
    else if (site.object)
        shape->type = format("ASYNC_STUB_TYPE_OF(%s)", site.object);
    else
        shape->type = unqualified_name(canonical(clang_getEnumDeclIntegerType(declaration)));
    if (shape->kind == SHAPE_ENUM)
        clang_visitChildren(declaration, visit_enumerator,
                            &(struct enumerators){.reader = reader,
                                                  .shape = shape,
                                                  .may_grow = is_from_system(whole)});
    else
        read_struct(reader, shape, whole, site.depth);
    /* One that was cut short here may fit where it is nested less deeply. */
    if (shape->depth <= ASYNC_MAX_STORED_DEPTH) {
        known = allocate(sizeof *known);
        *known = (struct known_tag){declaration, shape};
        table_put(&reader->tags, key, known);
    }
    return shape;
}

static struct shape *shape_at(struct shape_reader *reader, CXType type, struct site site)
{
    CXType whole = canonical(type);
    if (site.depth > ASYNC_MAX_STORED_DEPTH)
        return too_deep();
    if (is_array(whole))
        return array_shape(reader, type, site);
    if (whole.kind == CXType_Pointer || is_function(whole))
        return is_function(whole) ? new_shape(SHAPE_CALLBACK, "") : pointer_shape(reader, type);
    if (site.depth && is_handle(&reader->types->contents, type))
        return new_shape(SHAPE_HANDLE, "");
    if (whole.kind == CXType_Record || whole.kind == CXType_Enum)
        return tag_shape(reader, type, site);
    return whole.kind == CXType_Complex ? complex_shape(reader, type) : number_shape(reader, type);
}

struct shape *read_shape(struct shape_reader *reader, const struct slot *slot, CXType type)
{
    const struct type *described = &slot->type;
    if (described->kind == TYPE_VOID || described->flaw != FLAW_NONE)
        return NULL;
    const char *object = format("(*(__typeof__(%s) *)0)", spelling_name(described->spelling));
    if (described->kind == TYPE_FUTURE) {
        type = clang_getResultType(target_of(target_of(type)));
        return canonical(type).kind == CXType_Void
                   ? NULL
                   : shape_at(reader, type, (struct site){format("(*%s)(0)", object), 0});
    }
    if (described->kind != TYPE_POINTER)
        return shape_at(reader, type, (struct site){object, 0});
    if (described->element.is_void)
        return named_shape(reader, SHAPE_INTEGER, "unsigned char");
    /* Rows of variable length are stored as one run of their elements. */
    do {
        type = target_of(type);
        object = format("%s[0]", object);
    } while (is_array(canonical(type)) && is_variably_modified(type));
    return shape_at(reader, type, (struct site){object, 1});
}
