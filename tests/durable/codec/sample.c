#include "sample.h"

#include "codec/arena.h"
#include "codec/integer.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_ELEMENTS = 8
};

static void fill(struct sampler *sampler, const struct async_schema *schema, char *object,
                 size_t count);

static size_t below(struct sampler *sampler, size_t limit)
{
    return (size_t)nrand48(sampler->seed) % limit;
}

static uint64_t any_bits(struct sampler *sampler)
{
    uint64_t bits = (uint32_t)jrand48(sampler->seed);
    return bits << 32 | (uint32_t)jrand48(sampler->seed);
}

static uint64_t any_integer(struct sampler *sampler)
{
    switch (below(sampler, 4)) {
    case 0:
        return any_bits(sampler);
    case 1: {
        uint64_t edge = UINT64_C(1) << below(sampler, 64);
        edge += below(sampler, 3) - 1;
        return below(sampler, 2) ? edge : -edge;
    }
    default:
        return below(sampler, MOST_ELEMENTS);
    }
}

static char *allocate(struct sampler *sampler, size_t size, size_t align)
{
    char *memory = async__arena_allocate(&sampler->arena, size, align);
    if (!memory)
        abort();
    for (size_t i = 0; i < size && i < 256; i++)
        memory[i] = (char)below(sampler, 256);
    return memory;
}

static const char *any_string(struct sampler *sampler)
{
    static const char *const pieces[] = {"a", "text", "\"", "\\", "\\u0000", "\n",       "\x01",
                                         "é", "€",    "😀",  ":",  "\xff",    "\xe2\x82", "\x7f"};
    char *text = allocate(sampler, 64, 1), *end = stpcpy(text, "");
    for (size_t i = below(sampler, 6); i; i--)
        end = stpcpy(end, pieces[below(sampler, sizeof pieces / sizeof *pieces)]);
    return text;
}

static void fill_float(struct sampler *sampler, size_t size, char *object)
{
    if (size > sizeof(double)) {
        static const long double specials[] = {INFINITY, -INFINITY, NAN, -0.0L};
        long double value = (long double)any_integer(sampler) / 3;
        int exponent = below(sampler, 2) ? (int)below(sampler, 33000) - 16500 : -16440;
        value = below(sampler, 8) ? ldexpl(value, exponent) : specials[below(sampler, 4)];
        memcpy(object, &value, size);
    } else if (below(sampler, 2)) {
        async__integer_store(object, size, any_integer(sampler));
    } else {
        double value = (double)below(sampler, 100000) / 100;
        float narrow = (float)value;
        memcpy(object, size == sizeof narrow ? (void *)&narrow : (void *)&value, size);
    }
}

static void fill_elements(struct sampler *sampler, const struct async_schema *element,
                          char *elements, size_t count)
{
    if (element->sort == ASYNC_SORT_CHAR && below(sampler, 2))
        strncpy(elements, any_string(sampler), count);
    else
        for (size_t i = 0; i < count; i++)
            fill(sampler, element, elements + i * element->size, 1);
}

static void fill(struct sampler *sampler, const struct async_schema *schema, char *object,
                 size_t count)
{
    if (schema->sort == ASYNC_SORT_STRING) {
        const char *text = below(sampler, 8) ? any_string(sampler) : NULL;
        memcpy(object, (void *)&text, sizeof text);
    } else if (schema->sort == ASYNC_SORT_POINTER) {
        char *elements = NULL;
        if (count <= MOST_ELEMENTS && below(sampler, 8)) {
            elements = allocate(sampler, count * schema->element->size, schema->element->align);
            fill_elements(sampler, schema->element, elements, count);
        }
        memcpy(object, (void *)&elements, sizeof elements);
    } else if (schema->sort == ASYNC_SORT_ARRAY) {
        fill_elements(sampler, schema->element, object, schema->count);
    } else if (schema->sort == ASYNC_SORT_STRUCT) {
        for (size_t i = 0; i < schema->count; i++) {
            const struct async_member *member = &schema->members[i];
            if (member->set)
                member->set(object, any_integer(sampler));
            else
                fill(sampler, member->schema, object + member->offset, 1);
        }
    } else if (schema->sort == ASYNC_SORT_FLOAT) {
        fill_float(sampler, schema->size, object);
    } else {
        bool is_bool = schema->sort == ASYNC_SORT_BOOL;
        async__integer_store(object, schema->size,
                             is_bool ? below(sampler, 2) : any_integer(sampler));
    }
}

void *sample_value(struct sampler *sampler, const struct async_schema *schema, size_t count)
{
    char *object = allocate(sampler, schema->size, schema->align);
    fill(sampler, schema, object, count);
    return object;
}

void *sample_frame(struct sampler *sampler, const struct async_schema *arguments)
{
    char *frame = sample_value(sampler, arguments, 1);
    for (size_t i = 0; i < arguments->count; i++) {
        const struct async_schema *schema = arguments->members[i].schema;
        size_t count;
        if (schema->count_in)
            fill(sampler, schema, frame + arguments->members[i].offset,
                 schema->count_in(frame, &count) ? count : SIZE_MAX);
    }
    return frame;
}
