/* Diagnostics on stderr: "file:line:col: error: cause", then the cure as a note. */
#ifndef GEN_BASE_REPORT_H
#define GEN_BASE_REPORT_H

#include "base/memory.h"

#include <stdbool.h>

/* If `line` is 0, it is the whole file. If `file` is NULL, the message begins with "asyncgen". */
struct place {
    const char *file;
    unsigned line, column;
};

#define NOWHERE ((struct place){NULL, 0, 0})
#define IN_FILE(path) ((struct place){path, 0, 0})

void report_error(struct place place, const char *pattern, ...) PRINTF_LIKE(2, 3);
void report_warning(struct place place, const char *pattern, ...) PRINTF_LIKE(2, 3);
void report_note(struct place place, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* A note at the place of the last error or warning. */
void report_cure(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* Prints lines that already have the form "place: error: cause". They count as one error. */
void report_error_lines(const char *lines);
/* The same for warnings. */
void report_warning_lines(const char *lines);

unsigned report_error_count(void);
/* While muted, nothing is printed or counted. */
void report_mute(bool mute);

#endif
