#include "model/shape.h"

#include <string.h>

const struct shape *innermost(const struct shape *shape)
{
    while (shape->kind == SHAPE_ARRAY)
        shape = shape->element;
    return shape;
}

const char *array_type(const struct shape *element, const char *element_type, size_t length)
{
    /* The new bound goes before those that the element has. */
    const char *bounds = strchr(element_type, '\0');
    for (; element->kind == SHAPE_ARRAY; element = element->element)
        bounds -= strlen(format("[%zu]", element->length));
    return format("%.*s[%zu]%s", (int)(bounds - element_type), element_type, length, bounds);
}

const char *default_type(const struct shape *shape, const char *type)
{
    return innermost(shape)->kind == SHAPE_STRING && !starts_with(type, "const ")
               ? format("const %s", type)
               : type;
}
