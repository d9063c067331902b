#include "validate/shapes.h"

#include "validate/defaults.h"
#include "validate/strings.h"

static struct misfit misfit_of_kind(const struct shape *shape, const char *path)
{
    static const char *const reasons[][2] = {
        [SHAPE_UNION] = {"is a union, and nothing says which of its members to store",
                         "use a struct that has a member for each case"},
        [SHAPE_POINTER] = {"is a pointer, which means nothing in another process",
                           "hold the data itself or an id for it; only char * can be followed"},
        [SHAPE_CALLBACK] = {"is a function pointer, which means nothing in another process",
                            "use an enum or a name by which the body can choose the function"},
        [SHAPE_HANDLE] = {"is a handle, which means nothing in another process",
                          "use a name or an id by which the body can open the object"},
        [SHAPE_FLEXIBLE] = {"is an array whose length is not known",
                            "pass that array in a parameter of its own, marked ASYNC_COPY(count)"},
        [SHAPE_OPAQUE] = {"has a type whose members are not known",
                          "define the type in full in the header, or pass an id for the object"},
        [SHAPE_ATOMIC] = {"is atomic, and may not be laid out as its value is",
                          "use the plain type"},
        [SHAPE_VECTOR] = {"is a vector, for which the store has no format",
                          "use an array in a struct"},
    };
    if (shape->kind != SHAPE_ODD_NUMBER)
        return (struct misfit){path, reasons[shape->kind][0], reasons[shape->kind][1]};
    return (struct misfit){
        path, format("has the type %s, for which the store has no format", shape->type),
        "use integers of up to 64 bits, float, double or long double"};
}

/* A string that is a member gets the same doubts as one that is a parameter. */
static const char *doubt_of_member(const struct shape *owner, size_t index)
{
    const struct field *field = owner->fields.items[index];
    if (innermost(field->shape)->kind != SHAPE_STRING ||
        owner->slots[index].marker.kind == MARKER_STRING)
        return NULL;
    struct function members = {.parameters = owner->slots, .parameter_count = owner->fields.count};
    return string_doubt(&members, &owner->slots[index], false).cause;
}

static struct misfit misfit_of_field(const struct shape *owner, size_t index, const char *outer)
{
    const struct field *field = owner->fields.items[index];
    const char *path = format("%s.%s", outer, *field->name ? field->name : "(anonymous)");
    struct misfit misfit = find_misfit(field->shape, path);
    if (misfit.cause)
        return misfit;
    if (field->is_bit_field && field->is_const)
        return (struct misfit){path, "is a const bit-field, so a worker could not set it",
                               "remove the const"};
    const char *doubt = doubt_of_member(owner, index);
    if (doubt)
        return (struct misfit){path, doubt,
                               "if it does end with a NUL, put ASYNC_STRING before the member; "
                               "otherwise pass it in a parameter marked ASYNC_COPY(count)"};
    const char *fault = default_fault(field->fallback);
    return (struct misfit){
        path, fault ? format("has %s, but %s", marker_spelling(field->fallback), fault) : NULL,
        DEFAULT_CURE};
}

struct misfit find_misfit(struct shape *shape, const char *path)
{
    struct misfit misfit = {0};
    if (shape->is_storable)
        return misfit;
    if (shape->kind > SHAPE_STRUCT)
        return misfit_of_kind(shape, path);
    if (shape->element)
        misfit = find_misfit(shape->element, format("%s[0]", path));
    for (size_t i = 0; !misfit.cause && i < shape->fields.count; i++)
        misfit = misfit_of_field(shape, i, path);
    shape->is_storable = !misfit.cause;
    return misfit;
}
