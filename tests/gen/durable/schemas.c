/*
 * Compares the signatures of kinds.h, generated with --submit-only, with what the compiler knows of
 * its types. It includes the generated source, and stands in for the runtime that that calls.
 */
#include "kinds.async.c"

#include <assert.h>
#include <asyncgen/durable.h>
#include <string.h>

#undef count
#undef shadowed

static const struct async_provider *linked_provider;
static const char *failure, *sought;
static const struct async_function *seeker;

void async_stub_register(struct async_module *module)
{
    linked_provider = module->provider;
}

void async_fail(int code, const char *format, ...)
{
    assert(code == ASYNC_EINVAL);
    failure = format;
}

async_future *async_stub_find(struct async_function *function, const char *id)
{
    seeker = function;
    sought = id;
    return NULL;
}

static const struct async_member *member(const struct async_schema *record, const char *name)
{
    assert(record->sort == ASYNC_SORT_STRUCT);
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->members[i].name, name) == 0)
            return &record->members[i];
    abort();
}

#define ARGUMENT(f, name) member(f##__function.signature->arguments, name)
#define RESULT(f) (f##__function.signature->result)
#define IS(schema, SORT, T)                                                \
    ((schema)->sort == ASYNC_SORT_##SORT && (schema)->size == sizeof(T) && \
     (schema)->align == _Alignof(T))

static void check_order(const struct async_schema *schema)
{
    if (schema->element)
        check_order(schema->element);
    for (size_t i = 0; schema->sort == ASYNC_SORT_STRUCT && i < schema->count; i++) {
        const struct async_member *at = &schema->members[i];
        assert(i == 0 || strcmp(at[-1].name, at->name) < 0);
        assert(at->get ? at->set != NULL : at->offset + at->schema->size <= schema->size);
        check_order(at->schema);
    }
}

static void check_frames(void)
{
    for (struct async_function *const *at = async__module.functions; *at; at++) {
        const struct async_function *function = *at;
        assert((function->signature == NULL) == (function == &local__function));
        if (!function->signature)
            continue;
        const struct async_schema *frame = function->signature->arguments;
        assert(frame->size == function->frame_size && frame->align == function->frame_align);
        assert(frame->size >= sizeof(void *) && frame->count == function->parameter_count);
        for (size_t i = 0; i < frame->count; i++)
            assert(frame->members[i].offset >= sizeof(void *));
        check_order(frame);
    }
}

static void check_numbers(void)
{
    const struct async_schema *heats = ARGUMENT(numbers, "h")->schema;
    assert(IS(ARGUMENT(numbers, "z")->schema, INTEGER, uint64_t));
    assert(!ARGUMENT(numbers, "z")->schema->is_signed && ARGUMENT(numbers, "a")->schema->is_signed);
    assert(ARGUMENT(numbers, "id")->offset == offsetof(struct numbers__call, id));
    assert(IS(ARGUMENT(numbers, "B")->schema, BOOL, bool));
    assert(IS(ARGUMENT(numbers, "c")->schema, CHAR, char));
    assert(ARGUMENT(numbers, "c")->schema->is_signed == (CHAR_MIN < 0));
    assert(IS(heats, ENUM, heat) && heats->is_signed && heats->count == 3);
    assert(heats->enumerators[0].value == (uint64_t)-40);
    assert(strcmp(heats->enumerators[2].name, "MILD") == 0);
    assert(IS(RESULT(numbers), FLOAT, long double));
    assert(IS(RESULT(grid), ARRAY, double _Complex) && RESULT(grid)->count == 2);
    assert(IS(RESULT(grid)->element, FLOAT, double));
}

static void check_records(void)
{
    const struct async_schema *nest = ARGUMENT(records, "nest")->schema;
    const struct async_member *rows = member(nest, "rows");
    assert(nest == RESULT(records) && IS(nest, STRUCT, struct nest) && nest->count == 8);
    assert(rows->offset == offsetof(struct nest, rows) && rows->schema->count == 2);
    assert(rows->schema->element->count == 3 && IS(rows->schema->element->element, INTEGER, int));
    assert(member(nest, "shadowed")->offset == offsetof(struct nest, shadowed));
    assert(member(member(nest, "parts")->schema->element, "which")->schema->count == 1);
    assert(member(member(nest, "when")->schema, "tv_nsec")->offset ==
           offsetof(struct timespec, tv_nsec));

    const struct async_schema *bits = ARGUMENT(records, "flags")->schema;
    struct flags flags = {.on = 1, .level = -8};
    assert(bits->count == 5 && member(bits, "level")->get(&flags) == (uint64_t)-8);
    member(bits, "wide")->set(&flags, 0xfedcba9876);
    member(bits, "level")->set(&flags, (uint64_t)-1);
    member(bits, "side")->set(&flags, RIGHT);
    assert(flags.on && flags.level == -1 && !flags.seen && flags.wide == 0xfedcba9876);
    assert(flags.side == RIGHT && member(bits, "side")->schema->sort == ASYNC_SORT_ENUM);
}

static void check_pointers(void)
{
    const struct async_schema *points = ARGUMENT(arrays, "points")->schema;
    const struct async_schema *blob = ARGUMENT(arrays, "blob")->schema;
    const struct async_schema *cells = ARGUMENT(grid, "cells")->schema;
    const struct async_schema *letter = ARGUMENT(letters, "value")->schema;
    size_t count;
    assert(IS(points, POINTER, void *) && IS(points->element, STRUCT, wide_point));
    assert(IS(blob->element, INTEGER, char) && !blob->element->is_signed);
    assert(blob->count_in(&(struct arrays__call){.n = 4}, &count) && count == 5);
    assert(!blob->count_in(&(struct arrays__call){.n = SIZE_MAX}, &count));
    assert(IS(cells->element, FLOAT, float));
    assert(cells->count_in(&(struct grid__call){.w = 3, .h = 5}, &count) && count == 15);
    assert(ARGUMENT(arrays, "rows")->schema->element->count == 3);

    assert(IS(member(letter, "copies")->schema->element, STRING, char *));
    assert(ARGUMENT(letters, "pointer")->schema->element == letter);
    assert(RESULT(letters)->element == letter && !RESULT(letters)->count_in);
    assert(ARGUMENT(letters, "name")->schema->sort == ASYNC_SORT_STRING);
    assert(RESULT(owned)->sort == ASYNC_SORT_STRING && RESULT(copied)->sort == ASYNC_SORT_STRING);
    assert(RESULT(counted)->count_in(&(struct counted__call){.n = 2}, &count) && count == 2);
    assert(IS(RESULT(later), STRUCT, struct point) && !RESULT(eventually) && !RESULT(nothing));
}

#define DEFAULT(T, name) (*(T const *)ARGUMENT(defaults, name)->fallback)

static void check_defaults(void)
{
    const struct async_schema *letter = ARGUMENT(letters, "value")->schema;
    assert(DEFAULT(int, "macro") == 12 && DEFAULT(unsigned long, "most") == ULONG_MAX);
    assert(strcmp(DEFAULT(char *, "odd"), "m4_exit(1) `a' $1 \"\\\n,;}# é") == 0);
    assert(DEFAULT(void *, "none") == NULL && DEFAULT(struct point, "point").x == 4);
    assert(DEFAULT(char, "comma") == ',' && DEFAULT(heat, "result") == COLD);
    assert(!ARGUMENT(defaults, "required")->fallback);
    assert(*(const short *)member(RESULT(later), "y")->fallback == 7);
    assert(*(const int *)member(ARGUMENT(records, "flags")->schema, "level")->fallback == -2);
    assert(strcmp(*(char *const *)member(letter, "to")->fallback, "nobody") == 0);
}

static char *stand_in(void)
{
    static char text[] = "from the double";
    return text;
}

static void check_bodies(void)
{
    static char stale[] = "stale";
    struct owned__call call = {.result = stale};
    assert(!owned__function.signature->has_body);
    owned__function.run(&call);
    assert(!call.result && strstr(failure, "owned") && strstr(failure, "--submit-only"));
    owned__replace(stand_in);
    owned__function.run(&call);
    assert(call.result == stand_in());

    assert(!async_find_call(renamed, "an id"));
    assert(seeker == &renamed__function && strcmp(sought, "an id") == 0);
}

int main(void)
{
    assert(linked_provider == &async_durable_executors_need_libasyncgen_durable);
    check_frames();
    check_numbers();
    check_records();
    check_pointers();
    check_defaults();
    check_bodies();
    return 0;
}
