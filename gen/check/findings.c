#include "check/findings.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

struct judge {
    const struct program *program;
    bool is_whole;
    struct list findings;
    struct table seen;
    struct table namesakes; /* symbols that a source defines without seeing a marker */
};

/* Adds the finding, unless there already is one about the same subject at the same place. */
static void add(struct judge *judge, const char *subject, struct finding finding)
{
    struct place place = finding.place;
    const char *key = format("%u %u %s %s", place.line, place.column, subject, place.file);
    if (table_get(&judge->seen, key))
        return;
    struct finding *kept = copy_object(&finding, sizeof finding);
    table_put(&judge->seen, key, kept);
    list_add(&judge->findings, kept);
}

static const char *impl_name(const struct marked *marked)
{
    return format("%s.impl.h", header_stem(marked->place.file));
}

static void judge_marker(struct judge *judge, const struct marked *marked)
{
    const char *header = marked->place.file;
    struct finding finding = {.tag = "not-generated", .place = marked->place};
    if (marked->generation > GENERATION_STALE)
        return;
    if (marked->is_in_source) {
        finding.tag = "marked-in-source";
        finding.cause =
            format("'%s' is marked in a source file, where a marker does nothing", marked->name);
        finding.cure =
            "declare it with its marker in a header, without static, and run asyncgen on that";
    } else if (marked->generation == GENERATION_STALE) {
        finding.cause = format(
            "'%s' is marked, but %s.async.h was generated without it, so it runs on the caller",
            marked->name, header_stem(header));
        finding.cure = format("run asyncgen on %s again, with the flags that the sources get",
                              base_name(header));
    } else {
        /* An installed library may ship its proxies without their headers. */
        if (!judge->is_whole || (marked->is_in_system_header && !marked->is_defined) ||
            table_get(&judge->seen, header))
            return;
        table_put(&judge->seen, header, judge);
        finding.cause =
            format("'%s' is marked, but %s was never generated, so its functions run on the caller",
                   marked->name, base_name(header));
        finding.cure = format(
            "run asyncgen -o DIR on it, pass -IDIR, and include %s first where they are defined",
            impl_name(marked));
    }
    add(judge, marked->name, finding);
}

static void judge_late_include(struct judge *judge, const struct late_include *late)
{
    const char *impl = impl_name(late->marked);
    const char *header = base_name(late->marked->place.file);
    add(judge, impl,
        (struct finding){
            .tag = "late-impl",
            .place = late->place,
            .cause = format("%s is included late, so the compiler decides whether a plain name is "
                            "the proxy or the body",
                            impl),
            .cure = format("include it first, in place of %s", header),
            .remark = late->earlier.file ? "this comes before it" : NULL,
            .remark_place = late->earlier,
        });
}

static void judge_definition(struct judge *judge, const struct sighting *sighting,
                             const struct marked *marked)
{
    if (sighting->has_impl)
        return;
    add(judge, marked->name,
        (struct finding){
            .tag = "missing-impl",
            .place = sighting->use.place,
            .cause = format("'%s' is defined without %s, so %s", marked->name, impl_name(marked),
                            marked->is_proxied ? "the body takes the place of its proxy"
                                               : "this file is not part of its module"),
            .cure = format("include %s first, in place of %s", impl_name(marked),
                           base_name(marked->place.file)),
        });
}

/* Fills in the tag and the cause. False if the use reaches the proxy. */
static bool explain_use(const struct sighting *sighting, const struct marked *marked,
                        struct finding *finding)
{
    const struct use *use = &sighting->use;
    const char *name = marked->name;
    bool is_call = use->kind == USE_CALL;
    bool is_in_module = sighting->has_impl || sighting->is_defined_here;
    if (!marked->is_proxied) {
        finding->tag = "no-proxy";
        finding->cause =
            format("'%s' has no proxy, because it %s, so %s runs on the caller", name,
                   marked->returns_value ? "returns a plain value" : "borrows an argument",
                   is_call ? "this call" : "a call through this pointer");
    } else if (use->inline_function &&
               (use->place.file == marked->place.file || (is_in_module && !use->is_dormant))) {
        finding->tag = "inline-call";
        finding->cause = format(
            "inline function '%s' %s '%s', which runs on the caller when its own module does this",
            use->inline_function, is_call ? "calls" : "takes the address of", name);
    } else if (!is_in_module || use->inline_function) {
        return false;
    } else if (is_call) {
        finding->tag = "self-call";
        finding->cause = format(
            "'%s' is called from its own module, so it bypasses the proxy and runs on the caller",
            name);
    } else {
        finding->tag = "self-address";
        finding->cause = format("the address of '%s' is taken in its own module, so a call through "
                                "it bypasses the proxy and runs on the caller",
                                name);
    }
    return true;
}

static void judge_use(struct judge *judge, const struct sighting *sighting,
                      const struct marked *marked)
{
    const struct use *use = &sighting->use;
    struct finding finding = {.place = use->place, .remark_place = use->place};
    if (!explain_use(sighting, marked, &finding))
        return;
    const char *stub = marked->stub_name;
    const char *fire =
        marked->is_proxied && !marked->returns_value ? format("%s_fire or ", stub) : "";
    finding.cure = format(
        use->kind == USE_CALL
            ? "call %s%s_async to submit it, or %s_direct if you mean to run it here"
            : "point to %sa function that calls %s_async, or to %s_direct if you mean the body",
        fire, stub, stub);
    if (use->place.file == marked->place.file)
        finding.cure = format("%s; move it to a file that can include %s.async.h", finding.cure,
                              header_stem(marked->place.file));
    if (use->macro)
        finding.remark = format("the name is inside the macro '%s'", use->macro);
    add(judge, marked->name, finding);
}

/*
 * A source may declare or define a marked function without including its header. But it could also
 * be an unrelated function of the same name, in another program. So it counts as the marked one
 * only if it has the same type, and the name does not have two definitions.
 */
static const struct marked *marked_elsewhere(const struct judge *judge, const struct use *use)
{
    const struct marked *marked = table_get(&judge->program->by_symbol, use->symbol);
    if (!marked || !judge->is_whole || marked->signature != use->signature)
        return NULL;
    return marked->is_defined && table_get(&judge->namesakes, use->symbol) ? NULL : marked;
}

static void judge_sightings(struct judge *judge)
{
    const struct list *sightings = &judge->program->sightings;
    for (size_t i = 0; i < sightings->count; i++) {
        struct sighting *sighting = sightings->items[i];
        if (!sighting->marked && sighting->use.kind == USE_DEFINITION)
            table_put(&judge->namesakes, sighting->use.symbol, sighting);
    }
    for (size_t i = 0; i < sightings->count; i++) {
        const struct sighting *sighting = sightings->items[i];
        const struct marked *marked =
            sighting->marked ? sighting->marked : marked_elsewhere(judge, &sighting->use);
        if (!marked || marked->generation != GENERATION_FULL)
            continue;
        if (sighting->use.kind == USE_DEFINITION)
            judge_definition(judge, sighting, marked);
        else
            judge_use(judge, sighting, marked);
    }
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = *(void *const *)left;
    const struct finding *b = *(void *const *)right;
    if (a->place.file != b->place.file)
        return strcmp(a->place.file, b->place.file);
    if (a->place.line != b->place.line)
        return a->place.line < b->place.line ? -1 : 1;
    if (a->place.column != b->place.column)
        return a->place.column < b->place.column ? -1 : 1;
    return strcmp(a->cause, b->cause);
}

struct list find_pitfalls(const struct program *program, bool is_whole)
{
    struct judge judge = {.program = program, .is_whole = is_whole};
    for (size_t i = 0; i < program->marked.count; i++)
        judge_marker(&judge, program->marked.items[i]);
    for (size_t i = 0; i < program->late_includes.count; i++)
        judge_late_include(&judge, program->late_includes.items[i]);
    judge_sightings(&judge);
    if (judge.findings.count)
        qsort((void *)judge.findings.items, judge.findings.count, sizeof *judge.findings.items,
              compare_findings);
    return judge.findings;
}
