#include "read/marks.h"

#include "model/spelling.h"

#include <string.h>

static struct marker marker_at(CXCursor attribute)
{
    return marker_parse(cursor_name(attribute), cursor_place(attribute));
}

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData markers)
{
    (void)parent;
    if (child.kind == CXCursor_AnnotateAttr) {
        struct marker *marker = allocate(sizeof *marker);
        *marker = marker_at(child);
        if (marker->kind != MARKER_NONE)
            list_add(markers, marker);
    }
    /* Attributes come first. */
    return clang_isAttribute(child.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

struct list markers_of(CXCursor declaration)
{
    struct list markers = {0};
    if (clang_Cursor_hasAttrs(declaration))
        clang_visitChildren(declaration, collect, &markers);
    return markers;
}

struct marker first_lifetime_marker(CXCursor declaration)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker_is_lifetime(*marker))
            return *marker;
    }
    return marker_parse("", NOWHERE);
}

static enum CXChildVisitResult find_message(CXCursor child, CXCursor parent, CXClientData found)
{
    if (child.kind == CXCursor_StringLiteral) {
        const char *quoted = cursor_name(child);
        if (*quoted == '"')
            *(struct marker *)found =
                marker_parse(copy_text(quoted + 1, strlen(quoted) - 2), cursor_place(parent));
    }
    return CXChildVisit_Continue;
}

struct marker region_marker(CXCursor assertion)
{
    struct marker marker = marker_parse("", NOWHERE);
    clang_visitChildren(assertion, find_message, &marker);
    return marker;
}

void merge_marker(struct marker *kept, struct marker marker)
{
    if (kept->kind == MARKER_NONE) {
        *kept = marker;
    } else if (!marker_equal(*kept, marker)) {
        report_error(marker.place, "%s disagrees with %s at line %u", marker_spelling(marker),
                     marker_spelling(*kept), kept->place.line);
        report_cure("keep one of them");
    }
}

static bool is_type(CXCursor declaration)
{
    return declaration.kind == CXCursor_TypedefDecl || declaration.kind == CXCursor_StructDecl ||
           declaration.kind == CXCursor_UnionDecl;
}

static void report_misplaced(struct marker marker, const char *target)
{
    if (marker_is_lifetime(marker)) {
        report_error(marker.place, "%s means nothing on %s", marker_spelling(marker), target);
        report_cure("put it before a marked function or its parameter, in a typedef, or between "
                    "'struct' and the tag");
    } else {
        report_error(marker.place, "%s is on %s, which is not a function", marker_spelling(marker),
                     target);
        report_cure("put it before a function's declaration");
    }
}

static void check_own_markers(CXCursor declaration, bool takes_lifetime)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        const char *name = cursor_name(declaration);
        if (!takes_lifetime || !marker_is_lifetime(*marker))
            report_misplaced(*marker, is_identifier(name) ? format("'%s'", name) : "this");
    }
}

static bool is_parameter_of(CXCursor parameter, CXCursor function)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++)
        if (clang_equalCursors(parameter, clang_Cursor_getArgument(function, (unsigned)i)))
            return true;
    return false;
}

static enum CXChildVisitResult check_child(CXCursor child, CXCursor parent, CXClientData unused)
{
    (void)unused;
    bool is_tag = is_type(child) || child.kind == CXCursor_EnumDecl;
    /* A tag defined within another declaration is also visited beside it. */
    if (!clang_isDeclaration(child.kind) ||
        (is_tag && parent.kind != CXCursor_StructDecl && parent.kind != CXCursor_UnionDecl))
        return CXChildVisit_Continue;
    if (clang_Cursor_hasAttrs(child))
        check_own_markers(child, is_type(child) || is_parameter_of(child, parent));
    return CXChildVisit_Recurse;
}

void report_misplaced_markers(CXCursor declaration)
{
    if (declaration.kind != CXCursor_FunctionDecl)
        check_own_markers(declaration, is_type(declaration));
    clang_visitChildren(declaration, check_child, NULL);
}

static void report_if_dropped(const struct unit *unit, CXFile file, CXDiagnostic diagnostic)
{
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    const char *message = keep_string(clang_getDiagnosticSpelling(diagnostic));
    CXFile in;
    clang_getExpansionLocation(location, &in, NULL, NULL, NULL);
    if (!clang_File_isEqual(in, file))
        return;
    if (strstr(message, "'annotate'")) {
        report_error(place_of(location), "this marker is on no function, parameter or type");
        report_cure("put it before a function or a parameter, in a typedef, or between "
                    "'struct' and the tag");
    } else if (strstr(message, "must precede definition") &&
               starts_with(unit_text_at(unit, location), "ASYNC")) {
        report_error(place_of(location), "this marker comes after the definition of what it marks");
        report_cure("put it before the definition, or mark a typedef or a wrapper");
    }
}

void report_dropped_markers(const struct unit *unit, CXFile file)
{
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++)
        report_if_dropped(unit, file, clang_getDiagnosticInSet(all, i));
}
