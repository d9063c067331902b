/*
 * Markers hold their arguments as text, so the header's own parse says nothing about them. Here
 * each becomes one line of C after the header, and an error on that line is the marker's.
 */
#include "read/header.h"

#include "model/names.h"
#include "read/unit.h"

#include <string.h>

struct probe {
    const struct function *function;
    const struct slot *slot;
    bool reported;
};

struct probes {
    struct text source;
    struct list lines; /* each line's struct probe, or NULL */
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
            text_format(&members, "%s; ", slot_member(slot));
    }
    return text_string(&members);
}

static const char *statements_of(const struct slot *slot, const char *call)
{
    struct text text = {0};
    const char *value = format("%s->%s", call, slot->variable);
    if (slot->count)
        text_format(&text, "(void)%s; ", slot->count);
    if (slot->retain.name)
        text_format(&text, "%s; ", handler_call(slot, slot->retain, value));
    if (slot->release.name)
        text_format(&text, "%s; ", handler_call(slot, slot->release, value));
    return text_string(&text);
}

static size_t add_probes(struct probes *probes, struct function *function, const char *call)
{
    size_t added = 0;
    for (size_t i = 0; i <= function->parameter_count; i++) {
        const struct slot *slot = function_slot(function, i);
        if (!slot->is_sound || (!slot->count && !slot->release.name))
            continue;
        if (added++ == 0)
            add_line(
                probes, NULL,
                format("struct async__probe_%s { %s};", function->symbol, members_of(function)));
        struct probe *probe = allocate(sizeof *probe);
        *probe = (struct probe){function, slot, false};
        add_line(probes, probe,
                 format("void async__probe_%zu(struct async__probe_%s *%s) { %s}",
                        probes->lines.count, function->symbol, call, statements_of(slot, call)));
    }
    return added;
}

static void add_preamble(struct probes *probes, const char *path)
{
    static const char *const errors[] = {"implicit-function-declaration",
                                         "incompatible-pointer-types", "int-conversion",
                                         "pointer-sign"};
    static const char *const operations[] = {"shift_left", "shift_right", "add",      "subtract",
                                             "multiply",   "divide",      "remainder"};
    text_put(&probes->source, including_source(path));
    for (const char *at = text_string(&probes->source); (at = strchr(at, '\n')); at++)
        list_add(&probes->lines, NULL);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        add_line(probes, NULL, format("#pragma clang diagnostic error \"-W%s\"", errors[i]));
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        add_line(probes, NULL, format("int async__%s(int, int);", operations[i]));
    add_line(probes, NULL, "#define ASYNC__TERM(x) __builtin_add_overflow(+(x), 0, (long *)0)");
}

static void report_failure(struct probe *probe, const char *message)
{
    const struct slot *slot = probe->slot;
    if (probe->reported)
        return;
    probe->reported = true;
    if (strstr(message, "overflow builtin") || strstr(message, "to unary expression"))
        message = "a term is not an integer";
    else if (strstr(message, "implicit") && strchr(message, '\''))
        message = format("%.*s is not declared",
                         (int)(strrchr(message, '\'') + 1 - strchr(message, '\'')),
                         strchr(message, '\''));
    report_error(slot->marker_is_inherited ? slot->place : slot->marker.place,
                 "%s on %s of '%s' does not compile: %s", marker_spelling(slot->marker),
                 slot_title(probe->function, slot), probe->function->name, message);
    if (slot->count)
        report_cure("count with integer parameters, and with names that the header declares");
    else
        report_cure("name functions that take one '%s', and declare or #include them in the header",
                    spelling_name(slot->type.spelling));
}

void probe_markers(const struct header *header, struct flags flags)
{
    struct probes probes = {0};
    struct unit unit;
    size_t count = 0;
    add_preamble(&probes, header->path);
    for (size_t i = 0; i < header->functions.count; i++)
        count += add_probes(&probes, header->functions.items[i], header->locals[LOCAL_CALL]);
    if (!count || !unit_open(&unit, INCLUDING_SOURCE_NAME, text_string(&probes.source), flags,
                             UNIT_WITH_BODIES))
        return;

    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit.tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        struct place place = place_of(clang_getDiagnosticLocation(diagnostic));
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error || !place.line ||
            place.line > probes.lines.count || strcmp(place.file, INCLUDING_SOURCE_NAME) != 0)
            continue;
        struct probe *probe = probes.lines.items[place.line - 1];
        if (probe)
            report_failure(probe, keep_string(clang_getDiagnosticSpelling(diagnostic)));
    }
    unit_close(&unit);
}
