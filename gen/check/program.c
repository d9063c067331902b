#include "check/program.h"

#include "base/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool is_source_name(const char *path)
{
    static const char *const names[] = {"*.[cC]", "*.cc", "*.cpp", "*.cxx", "*.c++"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i], path, 0) == 0)
            return true;
    return false;
}

/* A source's files. */
struct view {
    const struct source *source;
    struct table real_paths; /* by the name that libclang gave */
    struct table inclusions; /* a real path to its first slot in source->inclusions */
};

/* What one source knows of a marked function. */
struct binding {
    const struct function *function;
    const char *header; /* its real path */
    const char *key;    /* in program->by_place */
    enum generation generation;
    bool has_signature;
    void **impl; /* the slot of its .impl.h in the inclusions; else NULL */
    struct marked *marked;
};

struct reading {
    struct view view;
    struct list bindings;
    struct table by_symbol;   /* to struct binding */
    struct table definitions; /* the symbols that it defines */
};

static const char *real_path(const struct view *view, const char *name)
{
    const char *path = table_get(&view->real_paths, name);
    return path ? path : name;
}

static struct view view_of(const struct source *source)
{
    struct view view = {.source = source};
    for (size_t i = 0; i < source->inclusions.count; i++) {
        const struct inclusion *inclusion = source->inclusions.items[i];
        char resolved[PATH_MAX];
        char *path = format("%s", realpath(inclusion->path, resolved) ? resolved : inclusion->path);
        table_put(&view.real_paths, inclusion->path, path);
        if (!table_get(&view.inclusions, path))
            table_put(&view.inclusions, path, (void *)&source->inclusions.items[i]);
    }
    return view;
}

static void **inclusion_slot(const struct view *view, const char *name)
{
    return (void **)table_get(&view->inclusions, real_path(view, name));
}

static enum origin origin_in(const struct view *view, const char *name)
{
    void **slot = name ? inclusion_slot(view, name) : NULL;
    return slot ? ((const struct inclusion *)*slot)->origin : ORIGIN_USER;
}

/* The real path of the generated header that declares a function's stubs; else NULL. */
static const char *stubs_of(const struct view *view, const struct function *function)
{
    const struct place *stub =
        table_get(&view->source->marks.names, format("%s_async", function->stub_name));
    return stub && origin_is_generated(origin_in(view, stub->file)) ? real_path(view, stub->file)
                                                                    : NULL;
}

static enum generation generation_in(const struct view *view, const struct function *function)
{
    const char *stubs = stubs_of(view, function);
    if (stubs)
        return origin_in(view, stubs) == ORIGIN_GENERATED ? GENERATION_FULL : GENERATION_STUBS_ONLY;
    const char *name = format("%s.async.h", header_stem(function->place.file));
    for (size_t i = 0; i < view->source->inclusions.count; i++) {
        const struct inclusion *inclusion = view->source->inclusions.items[i];
        if (strcmp(base_name(inclusion->path), name) == 0 && origin_is_generated(inclusion->origin))
            return GENERATION_STALE;
    }
    return GENERATION_NONE;
}

static void see_stubs(const struct view *view, struct binding *binding)
{
    binding->generation = generation_in(view, binding->function);
    binding->has_signature =
        table_get(&view->source->marks.names, format("%s__find", binding->function->stub_name));
}

static struct binding *binding_of(const struct view *view, const struct function *function)
{
    struct binding *binding = allocate(sizeof *binding);
    binding->function = function;
    binding->header = real_path(view, function->place.file);
    binding->key = format("%s %s", function->symbol, binding->header);
    see_stubs(view, binding);
    if (binding->generation == GENERATION_FULL) {
        const char *stubs = stubs_of(view, function);
        binding->impl = inclusion_slot(
            view, format("%s%s.impl.h", folder_part(stubs), header_stem(header_stem(stubs))));
    }
    return binding;
}

/* A caller need not include NAME.async.h, so see what it would get if it did. */
static void find_stubs(const struct program *program, struct reading *reading, const char *path,
                       struct flags flags)
{
    struct table views = {0}; /* by header */
    for (size_t i = 0; i < reading->bindings.count; i++) {
        struct binding *binding = reading->bindings.items[i];
        const struct marked *known = table_get(&program->by_place, binding->key);
        if (binding->generation != GENERATION_NONE ||
            (known && known->generation > GENERATION_STALE))
            continue;
        struct view *view = table_get(&views, binding->header);
        if (!view) {
            const struct source *stubs = read_stubs(path, flags, binding->header);
            if (!stubs)
                return;
            view = allocate(sizeof *view);
            *view = view_of(stubs);
            table_put(&views, binding->header, view);
        }
        see_stubs(view, binding);
    }
}

static struct reading start_reading(const struct source *source)
{
    struct reading reading = {.view = view_of(source)};
    for (size_t i = 0; i < source->marks.functions.count; i++) {
        struct binding *binding = binding_of(&reading.view, source->marks.functions.items[i]);
        list_add(&reading.bindings, binding);
        table_put(&reading.by_symbol, binding->function->symbol, binding);
    }
    for (size_t i = 0; i < source->uses.count; i++) {
        struct use *use = source->uses.items[i];
        if (use->kind == USE_DEFINITION)
            table_put(&reading.definitions, use->symbol, use);
    }
    return reading;
}

/* A copy that outlasts the source. */
static const char *keep(struct program *program, const char *text)
{
    char *kept = text ? table_get(&program->strings, text) : NULL;
    if (text && !kept) {
        kept = copy_text(text, strlen(text));
        table_put(&program->strings, kept, kept);
    }
    return kept;
}

static struct place keep_place(struct program *program, const struct view *view, struct place place)
{
    if (!place.file)
        return place;
    const char *path = real_path(view, place.file);
    const char *shown = table_get(&program->files, path);
    if (!shown) {
        shown = keep(program, program->shows_real_paths ? path : place.file);
        table_put(&program->files, keep(program, path), (void *)shown);
    }
    place.file = shown;
    return place;
}

static void keep_marked(struct program *program, const struct reading *reading,
                        struct binding *binding)
{
    const struct function *function = binding->function;
    const struct view *view = &reading->view;
    struct marked *marked = table_get(&program->by_place, binding->key);
    if (!marked) {
        marked = allocate(sizeof *marked);
        *marked = (struct marked){
            .name = keep(program, function->name),
            .stub_name = keep(program, function->stub_name),
            .signature = keep(program, table_get(&view->source->signatures, function->symbol)),
            .executor = keep(program, function->executor),
            .parameter_count = function->parameter_count,
            .owns_argument = function_owns_argument(function),
            .place = keep_place(program, view, function->place),
            .is_proxied = function_is_proxied(function),
            .returns_value = function->result.type.kind != TYPE_VOID,
            .is_in_source = is_source_name(function->place.file),
            .is_in_system_header = origin_in(view, function->place.file) == ORIGIN_SYSTEM,
        };
        list_add(&program->marked, marked);
        table_put(&program->by_place, keep(program, binding->key), marked);
        if (!table_get(&program->by_symbol, function->symbol))
            table_put(&program->by_symbol, keep(program, function->symbol), marked);
    }
    if (binding->generation > marked->generation)
        marked->generation = binding->generation;
    marked->has_signature |= binding->has_signature;
    marked->is_defined |= table_get(&reading->definitions, function->symbol) != NULL;
    binding->marked = marked;
}

static void keep_late_include(struct program *program, const struct view *view,
                              const struct binding *binding, struct place earlier)
{
    const struct inclusion *impl = *binding->impl;
    struct late_include *late = allocate(sizeof *late);
    late->marked = binding->marked;
    late->place = keep_place(program, view, impl->from.file ? impl->from : IN_FILE(impl->path));
    late->earlier = keep_place(program, view, earlier);
    list_add(&program->late_includes, late);
}

/* Where the user's own code brought a file in. */
static struct place included_at(const struct view *view, void **slot)
{
    struct place from = ((const struct inclusion *)*slot)->from;
    return origin_in(view, from.file) == ORIGIN_GENERATED
               ? ((const struct inclusion *)*inclusion_slot(view, from.file))->from
               : from;
}

static void keep_use(struct program *program, const struct reading *reading, const struct use *use)
{
    const struct binding *binding = table_get(&reading->by_symbol, use->symbol);
    if (binding && binding->generation == GENERATION_STUBS_ONLY)
        return;
    if (binding && binding->impl && use->precedes_marker)
        keep_late_include(program, &reading->view, binding, use->place);
    struct sighting *sighting = allocate(sizeof *sighting);
    sighting->use = *use;
    sighting->use.symbol = keep(program, use->symbol);
    sighting->use.signature = keep(program, use->signature);
    sighting->use.place = keep_place(program, &reading->view, use->place);
    sighting->use.macro = keep(program, use->macro);
    sighting->use.inline_function = keep(program, use->inline_function);
    sighting->marked = binding ? binding->marked : NULL;
    sighting->has_impl = binding && binding->impl;
    sighting->is_defined_here = table_get(&reading->definitions, use->symbol) != NULL;
    list_add(&program->sightings, sighting);
}

static void keep_reading(struct program *program, const struct reading *reading)
{
    const struct view *view = &reading->view;
    for (size_t i = 0; i < reading->bindings.count; i++) {
        struct binding *binding = reading->bindings.items[i];
        keep_marked(program, reading, binding);
        void **header = inclusion_slot(view, binding->header);
        if (binding->impl && header && header < binding->impl)
            keep_late_include(program, view, binding, included_at(view, header));
    }
    for (size_t i = 0; i < view->source->uses.count; i++)
        keep_use(program, reading, view->source->uses.items[i]);
}

void program_add_source(struct program *program, const char *path, struct flags flags)
{
    /* Reading takes megabytes and there may be thousands of sources, so only the facts stay. */
    struct block *first = memory_mark();
    const struct source *source = read_source(path, flags);
    if (!source) {
        memory_release_between(first, memory_mark());
        return;
    }
    struct reading reading = start_reading(source);
    find_stubs(program, &reading, path, flags);
    struct block *last = memory_mark();
    keep_reading(program, &reading);
    memory_release_between(first, last);
}
