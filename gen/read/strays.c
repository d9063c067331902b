/*
 * clang warns about some of the markers that it drops, and discards others without a word, as it
 * does before a semicolon. So each marker also expands to a message, and the places of
 * those messages are compared with the places of the markers that declarations have.
 */
#include "read/strays.h"

#include "base/table.h"
#include "read/marks.h"

#include <string.h>

static const char *key_of(struct place place)
{
    return format("%u:%u:%s", place.line, place.column, place.file ? place.file : "");
}

/* Returns false if the place was in the set already. */
static bool add_place(struct table *places, struct place place)
{
    const char *key = key_of(place);
    bool is_new = !table_get(places, key);
    table_put(places, key, places);
    return is_new;
}

/* A marker that reaches a declaration in another file, across an #include, does not count. */
static enum CXChildVisitResult note_markers(CXCursor cursor, CXCursor parent, CXClientData places)
{
    (void)parent;
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    struct list markers = markers_of(cursor);
    const char *file = markers.count ? cursor_place(cursor).file : NULL;
    for (size_t i = 0; file && i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker->place.file && strcmp(marker->place.file, file) == 0)
            add_place(places, marker->place);
    }
    return CXChildVisit_Recurse;
}

static bool tells_of_a_drop(const struct unit *unit, CXDiagnostic diagnostic)
{
    const char *option = keep_string(clang_getDiagnosticOption(diagnostic, NULL));
    return strcmp(option, "-Wignored-attributes") == 0 &&
           is_in_marker(unit, clang_getDiagnosticLocation(diagnostic));
}

void report_stray_markers(const struct unit *unit)
{
    struct table explained = {0};
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (!tells_of_a_drop(unit, diagnostic))
            continue;
        struct place place = place_of(clang_getDiagnosticLocation(diagnostic));
        add_place(&explained, place);
        report_error(place, "this marker is on no function, parameter or type, or it comes after "
                            "the definition of what it marks");
        report_cure("put it before a function or a parameter, or between 'struct' and the tag; "
                    "for a struct that is already defined, mark a typedef");
    }

    clang_visitChildren(clang_getTranslationUnitCursor(unit->tu), note_markers, &explained);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        struct place place = place_of(clang_getDiagnosticLocation(diagnostic));
        if (!tells_of_a_marker(diagnostic) || !add_place(&explained, place))
            continue;
        report_error(place, "this marker marks nothing");
        report_cure("remove it, or put it before a declaration that is in the same file and "
                    "outside any function's body");
    }
}
