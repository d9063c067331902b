#include "render/schema.h"

#include "render/literal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *add_schema(struct schemas *schemas, const struct shape *shape, const char *hint);

static const char *key_of(const struct shape *shape)
{
    return shape->kind == SHAPE_STRING ? shape->type : format("%p", (const void *)shape);
}

/* Part of a name in generated code: "struct_point" for "struct point". No two are the same. */
static const char *new_label(struct schemas *schemas, const char *wanted)
{
    struct text text = {0};
    for (const char *at = wanted; *at; at++)
        text_add(&text, isalnum((unsigned char)*at) ? at : "_", 1);
    char *label = format("%s", text_string(&text));
    for (unsigned number = 2; table_get(&schemas->taken, label); number++)
        label = format("%s_%u", text_string(&text), number);
    table_put(&schemas->taken, label, label);
    return label;
}

/* How generated code spells a type that has a schema. One with no name gets a typedef. */
static const char *type_of(const struct schemas *schemas, const struct shape *shape)
{
    if (shape->kind == SHAPE_ARRAY)
        return array_type(shape->element, type_of(schemas, shape->element), shape->length);
    if (!shape->is_nameless)
        return shape->type;
    return format("async__type_%s", (const char *)table_get(&schemas->labels, key_of(shape)));
}

/* What FIELD reads of a member and of a parameter alike. */
static struct object *field_object(struct schemas *schemas, const char *name, const char *label,
                                   struct marker fallback, const char *type)
{
    struct object *object = m4_object(schemas->m4);
    struct object *value = NULL;
    set_text(object, "name", literal_of(name));
    if (fallback.kind != MARKER_NONE) {
        value = m4_object(schemas->m4);
        set_text(value, "label", label);
        set_text(value, "type", type);
        set_text(value, "value", fallback.argument);
        list_add(&schemas->defaults, value);
    }
    set_object(object, "default", "DEFAULT", value);
    return object;
}

static void hide_macro(struct schemas *schemas, const char *name)
{
    struct object *macro = m4_object(schemas->m4);
    set_text(macro, "name", name);
    list_add(&schemas->macros, macro);
}

static struct object *member_object(struct schemas *schemas, const struct field *field,
                                    const char *owner)
{
    const char *hint = format("%s_%s", owner, field->name);
    const char *schema = add_schema(schemas, field->shape, hint);
    const char *type = type_of(schemas, field->shape);
    bool needs_label = field->is_bit_field || field->fallback.kind != MARKER_NONE;
    const char *label = needs_label ? new_label(schemas, hint) : "";
    struct object *object = field_object(schemas, field->name, label, field->fallback,
                                         default_type(field->shape, type));
    set_text(object, "member", field->name);
    set_text(object, "label", label);
    set_text(object, "schema", schema);
    set_text(object, "type", type);
    set_flag(object, "is_bit_field", field->is_bit_field);
    if (field->is_also_macro)
        hide_macro(schemas, field->name);
    return object;
}

/* For pointers to a struct field or to a struct slot, each of which begins with its name. */
static int compare_names(const void *left, const void *right)
{
    return strcmp(**(const char *const *const *)left, **(const char *const *const *)right);
}

static struct list sorted_by_name(struct list items)
{
    _Static_assert(offsetof(struct field, name) + offsetof(struct slot, name) == 0,
                   "names must come first");
    struct list sorted = {0};
    list_add_all(&sorted, items);
    if (sorted.count)
        qsort((void *)sorted.items, sorted.count, sizeof *sorted.items, compare_names);
    return sorted;
}

static void set_struct(struct schemas *schemas, const struct object *object,
                       const struct shape *shape, const char *label)
{
    struct list fields = sorted_by_name(shape->fields);
    for (size_t i = 0; i < fields.count; i++)
        fields.items[i] = member_object(schemas, fields.items[i], label);
    set_list(object, "fields", "FIELD", fields);
    set_flag(object, "has_fields", fields.count > 0);
    set_text(object, "count", format("%zu", fields.count));
    set_text(object, "initializer", shape->initializer);
    /*
     * Padding may differ between targets, so the initializer is the exact test. But compilers let
     * one such as {{}} fill anything, so a struct with one member has only its size to go by.
     */
    size_t allowance = fields.count > 1 ? sizeof(uint64_t) - 1 : 0;
    set_text(object, "most_spare_bytes", format("%zu", shape->spare_bytes + allowance));
}

static void set_enumerators(const struct object *object, const char *field, struct list names)
{
    struct list enumerators = {0};
    for (size_t i = 0; i < names.count; i++) {
        struct object *enumerator = m4_object(object->m4);
        set_text(enumerator, "name", literal_of(names.items[i]));
        set_text(enumerator, "constant", names.items[i]);
        list_add(&enumerators, enumerator);
    }
    set_list(object, field, "ENUMERATOR", enumerators);
}

static void set_enum(struct schemas *schemas, const struct object *object,
                     const struct shape *shape)
{
    for (size_t i = 0; i < shape->macros.count; i++)
        hide_macro(schemas, shape->macros.items[i]);
    set_enumerators(object, "enumerators", shape->enumerators);
    set_enumerators(object, "cases", shape->cases);
    set_flag(object, "has_cases", shape->cases.count > 0);
    set_text(object, "count", format("%zu", shape->enumerators.count));
}

/* Returns the schema's label. `hint` says where a type with no name is used. */
static const char *add_schema(struct schemas *schemas, const struct shape *shape, const char *hint)
{
    static const char *const sorts[] = {
        [SHAPE_INTEGER] = "INTEGER", [SHAPE_CHAR] = "CHAR",   [SHAPE_BOOL] = "BOOL",
        [SHAPE_ENUM] = "ENUM",       [SHAPE_FLOAT] = "FLOAT", [SHAPE_COMPLEX] = "ARRAY",
        [SHAPE_STRING] = "STRING",   [SHAPE_ARRAY] = "ARRAY", [SHAPE_STRUCT] = "STRUCT",
    };
    const char *label = table_get(&schemas->labels, key_of(shape));
    if (label)
        return label;
    struct object *object = m4_object(schemas->m4);
    const char *wanted = shape->is_nameless ? hint : shape->type;
    if (shape->kind == SHAPE_STRING)
        wanted = starts_with(shape->type, "const") ? "string" : "writable_string";
    if (shape->element) {
        const char *element = add_schema(schemas, shape->element, hint);
        set_text(object, "element", element);
        set_text(object, "count", format("%zu", shape->length));
        if (shape->kind == SHAPE_ARRAY)
            wanted = format("%s_x%zu", element, shape->length);
    }
    label = new_label(schemas, wanted);
    table_put(&schemas->labels, key_of(shape), (void *)label);
    if (shape->kind == SHAPE_STRUCT)
        set_struct(schemas, object, shape, label);
    if (shape->kind == SHAPE_ENUM)
        set_enum(schemas, object, shape);
    set_text(object, "label", label);
    set_text(object, "sort", sorts[shape->kind]);
    set_text(object, "type", type_of(schemas, shape));
    set_text(object, "meaning", shape->type);
    set_text(object, "title", literal_of(wanted));
    set_flag(object, "is_nameless", shape->is_nameless);
    set_flag(object, "is_typedef", shape->is_typedef);
    set_flag(object, "is_struct", shape->kind == SHAPE_STRUCT);
    set_flag(object, "is_enum", shape->kind == SHAPE_ENUM);
    set_flag(object, "has_element", shape->element != NULL);
    set_flag(object, "has_sign",
             shape->kind == SHAPE_INTEGER || shape->kind == SHAPE_CHAR ||
                 shape->kind == SHAPE_ENUM);
    list_add(&schemas->objects, object);
    return label;
}

static struct object *stored_object(struct schemas *schemas, const struct function *function,
                                    const struct slot *slot)
{
    static const struct shape string = {.kind = SHAPE_STRING, .type = "const char *"};
    const struct shape *shape = slot->storage == STORAGE_STRING ? &string : slot->shape;
    const char *hint = format("%s_%s", function->link_name, slot->variable);
    bool is_pointer = slot->storage == STORAGE_POINTER;
    const char *schema = add_schema(schemas, shape, hint);
    const char *type = type_of(schemas, shape);
    struct object *object = field_object(
        schemas, slot->name, slot->fallback.kind == MARKER_NONE ? "" : new_label(schemas, hint),
        slot->fallback, is_pointer ? "const void *" : type);
    set_text(object, "member", slot->variable);
    set_text(object, "schema", schema);
    set_text(object, "type", type);
    set_flag(object, "is_pointer", is_pointer);
    set_flag(object, "is_future", slot->type.kind == TYPE_FUTURE);
    set_flag(object, "has_count", slot->count != NULL);
    /* A frame holds rows of variable length as a void *. */
    set_flag(object, "is_typed",
             shape != &string && !slot->type.element.is_void && !slot->type.is_variably_modified);
    return object;
}

void set_signature(struct schemas *schemas, const struct object *object,
                   const struct function *function)
{
    struct list arguments = {0}, stored = {0};
    for (size_t i = 0; i < function->parameter_count; i++)
        list_add(&arguments, &function->parameters[i]);
    arguments = sorted_by_name(arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = stored_object(schemas, function, arguments.items[i]);
        list_add(&stored, arguments.items[i]);
    }
    struct object *result = NULL;
    if (function->result.storage != STORAGE_NONE) {
        result = stored_object(schemas, function, &function->result);
        list_add(&stored, result);
    }
    set_list(object, "stored_arguments", "FIELD", arguments);
    set_object(object, "stored_result", "FIELD", result);
    set_list(object, "stored", "FIELD", stored);
}

void set_schemas(const struct schemas *schemas, const struct object *object)
{
    set_list(object, "schemas", "SCHEMA", schemas->objects);
    set_flag(object, "has_schemas", schemas->objects.count > 0);
    set_list(object, "defaults", "DEFAULT", schemas->defaults);
    set_flag(object, "has_defaults", schemas->defaults.count > 0);
    set_list(object, "hidden_macros", "MACRO", schemas->macros);
}
