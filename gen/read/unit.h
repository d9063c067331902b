/* Parsing with libclang, and turning its strings and locations into ours. */
#ifndef GEN_READ_UNIT_H
#define GEN_READ_UNIT_H

#include "base/report.h"
#include "read/flags.h"

#include <clang-c/Index.h>

struct unit {
    CXIndex index;
    CXTranslationUnit tu;
};

enum unit_bodies {
    UNIT_SKIP_BODIES,
    UNIT_WITH_BODIES
};

/*
 * Parses `path`, with ASYNCGEN defined and <asyncgen/...> always found. `text`, unless NULL, stands
 * for the file's contents. The flags come from filter_flags. Returns false, having reported why, if
 * there is no unit at all; a unit may still hold errors.
 */
bool unit_open(struct unit *unit, const char *path, const char *text, struct flags flags,
               enum unit_bodies bodies);
void unit_close(struct unit *unit);
/* Whether `text` parses with no error. It reports nothing. */
bool unit_parses(const char *path, const char *text, struct flags flags);
/* Whether any error is in the file with this name. */
bool unit_has_error_in(const struct unit *unit, const char *path);
/* Reports the errors, but not warnings that clang has made errors. True if there were none. */
bool unit_report_errors(const struct unit *unit);
/* The file's text from a location on, or from the use of the macro that it is in; else "". */
const char *unit_text_at(const struct unit *unit, CXSourceLocation location);
/* Whether a path is one of the public headers built into the program. */
bool unit_is_built_in(const char *path);

/* Copies and disposes of the string. */
const char *keep_string(CXString string);
const char *cursor_name(CXCursor cursor);
const char *file_name(CXFile file);
/* Where the outermost macro was used, if the location is in one. */
struct place place_of(CXSourceLocation location);
struct place cursor_place(CXCursor cursor);
CXFile cursor_file(CXCursor cursor);
/* Whether this is the message that every marker expands to, as <asyncgen/markers.h> spells it. */
bool tells_of_a_marker(CXDiagnostic diagnostic);

#endif
