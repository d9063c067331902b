/* What to say of a key that we do not have: a misspelling, a key of Spring's, or neither. */
#ifndef ASYNCGEN_SETTINGS_UNKNOWN_H
#define ASYNCGEN_SETTINGS_UNKNOWN_H

#include "report.h"
#include "spelling.h"

/* Whether a name, which may have dots, is one of Spring Boot's and not "executor.key". */
bool async__is_spring_property(struct span name);

void async__report_unknown_property(struct report *report, struct place place, struct span name);
/* `executor` is named in the message unless it is NULL. */
void async__report_unknown_key(struct report *report, struct place place, struct span name,
                               const char *executor);
/* The same, for a key that was given to a function. */
void async__report_unknown_function_key(struct report *report, struct place place, struct span name,
                                        const char *function);

#endif
