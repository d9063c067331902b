/* The markers on a declaration. */
#ifndef GEN_READ_MARKS_H
#define GEN_READ_MARKS_H

#include "model/marker.h"
#include "read/unit.h"

/* A list of struct marker: its own, and those of earlier declarations of the same thing. */
struct list markers_of(CXCursor declaration);
/* MARKER_NONE if it has none. */
struct marker first_lifetime_marker(CXCursor declaration);
/* The ASYNC_BEGIN or ASYNC_END that a static assertion stands for; else MARKER_NONE. */
struct marker region_marker(CXCursor assertion);

/* Takes `marker` as `*kept`, or reports that the two disagree. */
void merge_marker(struct marker *kept, struct marker marker);
/* As merge_marker, for each marker of that kind on the declaration. */
void merge_markers_of_kind(struct marker *kept, CXCursor declaration, enum marker_kind kind);
/* Reports the markers within a file-scope declaration that stand where they mean nothing. */
void report_misplaced_markers(CXCursor declaration);
/* Whether a location is in the attribute that a marker expands to. */
bool is_in_marker(const struct unit *unit, CXSourceLocation location);

/* As it is spelt, without a prefix such as "gnu::". */
const char *attribute_name(CXCursor attribute);

#endif
