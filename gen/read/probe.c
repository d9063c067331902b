/*
 * Markers hold their arguments as text, so the header's own parse says nothing about them. Here
 * each becomes one line of C after the header, and an error on that line is the marker's.
 */
#include "read/probe.h"

#include "model/count.h"
#include "model/names.h"
#include "read/header.h"
#include "read/reach.h"

#include <string.h>

struct probe {
    const struct function *function;
    const struct slot *slot;
    const struct field *field; /* the member whose default is probed; else NULL */
    bool is_default, reported;
};

struct probes {
    struct text source;
    struct list lines; /* each line's struct probe, or NULL */
    struct reach reach;
    struct table shapes; /* the addresses of those whose defaults have probes */
};

static void add_line(struct probes *probes, struct probe *probe, const char *line)
{
    text_format(&probes->source, "%s\n", line);
    list_add(&probes->lines, probe);
}

static const char *members_of(struct function *function)
{
    struct text members = {0};
    for (size_t i = 0; i <= function->parameter_count; i++) {
        const struct slot *slot = function_slot(function, i);
        if (slot->type.kind != TYPE_VOID && slot->type.flaw == FLAW_NONE)
            text_format(&members, "%s; ", spelling_declare(slot_stored_type(slot), slot->variable));
    }
    return text_string(&members);
}

static const char *statements_of(const struct slot *slot)
{
    struct text text = {0};
    const char *address = format("(&" COUNT_FRAME "->%s)", slot->variable);
    if (slot->count)
        text_format(&text, "(void)%s; ", slot->count);
    for (enum role role = 0; role < ROLES; role++) {
        if (!slot->handlers[role].name)
            continue;
        if (role == ROLE_CLONE)
            text_format(&text, "%s = ", spelling_declare(slot_stored_type(slot), "async_copy"));
        text_format(&text, "%s; ", handler_call(slot, slot->handlers[role], address));
    }
    return text_string(&text);
}

static size_t add_probes(struct probes *probes, struct function *function)
{
    size_t added = 0;
    for (size_t i = 0; i <= function->parameter_count; i++) {
        const struct slot *slot = function_slot(function, i);
        if (!slot->is_sound || (!slot->count && !slot->handlers[ROLE_RELEASE].name))
            continue;
        if (added++ == 0)
            add_line(
                probes, NULL,
                format("struct async__probe_%s { %s};", function->symbol, members_of(function)));
        struct probe *probe = allocate(sizeof *probe);
        *probe = (struct probe){.function = function, .slot = slot};
        add_line(probes, probe,
                 format("void async__probe_%zu(struct async__probe_%s *" COUNT_FRAME ") { %s}",
                        probes->lines.count, function->symbol, statements_of(slot)));
    }
    return added;
}

/* `owner` is the struct that has the probe's field, if it has one. */
static void add_default(struct probes *probes, struct probe probe, const char *type,
                        const struct shape *owner)
{
    struct marker marker = probe.field ? probe.field->fallback : probe.slot->fallback;
    if (marker.kind == MARKER_NONE)
        return;
    size_t number = probes->lines.count;
    const char *line =
        format("static const __typeof__(%s) async__probe_%zu = %s;", type, number, marker.argument);
    if (probe.field && probe.field->is_bit_field)
        line = format("%s static const %s async__bits_%zu = {.%s = %s};", line, owner->type, number,
                      probe.field->name, marker.argument);
    probe.is_default = true;
    add_line(probes, copy_object(&probe, sizeof probe), line);
}

static void add_member_defaults(struct probes *probes, struct probe probe,
                                const struct shape *shape)
{
    shape = innermost(shape);
    const char *key = format("%p", (const void *)shape);
    if (table_get(&probes->shapes, key))
        return;
    table_put(&probes->shapes, key, probes);
    for (size_t i = 0; i < shape->fields.count; i++) {
        probe.field = shape->fields.items[i];
        add_default(probes, probe, default_type(probe.field->shape, probe.field->shape->type),
                    shape);
        add_member_defaults(probes, probe, probe.field->shape);
    }
}

static void add_defaults_of(struct probes *probes, struct function *function)
{
    for (size_t i = 0; function->is_durable && i <= function->parameter_count; i++) {
        const struct slot *slot = function_slot(function, i);
        struct probe probe = {.function = function, .slot = slot};
        if (!slot->is_sound || slot->storage == STORAGE_NONE)
            continue;
        add_default(probes, probe,
                    slot->storage == STORAGE_VALUE    ? slot->shape->type
                    : slot->storage == STORAGE_STRING ? "const char *"
                                                      : "const void *",
                    NULL);
        add_member_defaults(probes, probe, slot->shape);
    }
}

static void make_error(struct probes *probes, const char *warning)
{
    add_line(probes, NULL, format("#pragma clang diagnostic error \"-W%s\"", warning));
}

/* These come last, because the warnings that are made errors here apply only to defaults. */
static size_t add_defaults(struct probes *probes, const struct header *header)
{
    static const char *const errors[] = {"constant-conversion", "literal-conversion",
                                         "string-conversion", "enum-conversion",
                                         "excess-initializers"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        make_error(probes, errors[i]);
    size_t before = probes->lines.count;
    for (size_t i = 0; i < header->functions.count; i++)
        add_defaults_of(probes, header->functions.items[i]);
    return probes->lines.count - before;
}

static void add_preamble(struct probes *probes, const struct header *header)
{
    static const char *const errors[] = {"implicit-function-declaration",
                                         "incompatible-pointer-types", "int-conversion",
                                         "pointer-sign"};
    text_put(&probes->source, including_source(header->path));
    for (const char *at = text_string(&probes->source); (at = strchr(at, '\n')); at++)
        list_add(&probes->lines, NULL);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        make_error(probes, errors[i]);
    /* A marker may name f_direct. */
    for (size_t i = 0; i < header->functions.count; i++) {
        const struct function *function = header->functions.items[i];
        if (is_identifier(function->stub_name))
            add_line(probes, NULL,
                     format("__typeof__(%s) %s_direct;", function->symbol, function->stub_name));
    }
}

/* NULL unless the location is on the line of a probe that has had no error yet. */
static struct probe *probe_at(const struct probes *probes, CXSourceLocation location)
{
    struct place place = place_of(location);
    if (!place.line || place.line > probes->lines.count ||
        strcmp(place.file, INCLUDING_SOURCE_NAME) != 0)
        return NULL;
    struct probe *probe = probes->lines.items[place.line - 1];
    return probe && !probe->reported ? probe : NULL;
}

static void refuse(struct probe *probe, const char *cause)
{
    const struct slot *slot = probe->slot;
    probe->reported = true;
    report_error(slot->marker_is_inherited ? slot->place : slot->marker.place,
                 "%s on %s of '%s' %s", marker_spelling(slot->marker),
                 slot_title(probe->function, slot), probe->function->name, cause);
}

static const char *explanation(const struct unit *unit, CXDiagnostic diagnostic)
{
    const char *message = keep_string(clang_getDiagnosticSpelling(diagnostic));
    const char *option = keep_string(clang_getDiagnosticOption(diagnostic, NULL));
    const char *text = unit_text_at(unit, clang_getDiagnosticLocation(diagnostic));
    if (strcmp(option, "-Wimplicit-function-declaration") == 0)
        return format("'%.*s' is not declared", (int)word_length(text), text);
    /* These are the words of the assertion in ASYNC_STUB_TERM. */
    return strstr(message, "a term is not an integer") ? "a term is not an integer" : message;
}

static void report_wrong_default(struct probe *probe, const char *message)
{
    struct marker marker = probe->field ? probe->field->fallback : probe->slot->fallback;
    probe->reported = true;
    report_error(marker.place, "%s on %s does not compile: %s", marker_spelling(marker),
                 probe->field ? format("member '%s'", probe->field->name)
                              : format("%s of '%s'", slot_title(probe->function, probe->slot),
                                       probe->function->name),
                 message);
    report_cure("%s", DEFAULT_CURE);
}

static void report_failure(struct probe *probe, const char *message)
{
    const struct slot *slot = probe->slot;
    const char *type = spelling_name(slot->type.spelling);
    refuse(probe, format("does not compile: %s", message));
    if (slot->count)
        report_cure("count with integer parameters, and with names that the header declares");
    else if (slot->handlers[ROLE_CLONE].name)
        report_cure("name one function that takes a '%s' and returns its copy, and one that "
                    "destroys the copy, and declare or #include them in the header",
                    type);
    else
        report_cure("name functions that take one '%s', and declare or #include them in the header",
                    type);
}

static enum CXChildVisitResult check_calls(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct probes *probes = data;
    (void)parent;
    struct probe *probe = cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)
                              ? probe_at(probes, clang_getCursorLocation(cursor))
                              : NULL;
    const struct function *proxied = probe ? proxy_reached(&probes->reach, cursor) : NULL;
    if (proxied) {
        refuse(probe,
               format("calls '%s', which is marked too, so it would be submitted and not run",
                      proxied->name));
        report_cure("name %s_direct in its place, or leave '%s' unmarked", proxied->stub_name,
                    proxied->name);
    }
    return CXChildVisit_Continue;
}

void probe_markers(const struct header *header, struct flags flags)
{
    struct unit unit;
    struct probes probes = {.reach = {.unit = &unit, .header = header}};
    size_t count = 0;
    add_preamble(&probes, header);
    for (size_t i = 0; i < header->functions.count; i++)
        count += add_probes(&probes, header->functions.items[i]);
    count += add_defaults(&probes, header);
    if (!count || !unit_open(&unit, INCLUDING_SOURCE_NAME, text_string(&probes.source), flags,
                             UNIT_WITH_BODIES))
        return;

    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit.tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        struct probe *probe = probe_at(&probes, clang_getDiagnosticLocation(diagnostic));
        if (probe && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            (probe->is_default ? report_wrong_default
                               : report_failure)(probe, explanation(&unit, diagnostic));
    }
    clang_visitChildren(clang_getTranslationUnitCursor(unit.tu), check_calls, &probes);
    unit_close(&unit);
}
