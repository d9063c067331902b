/* A policy key's value, to and from text. */
#ifndef ASYNCGEN_SETTINGS_POLICY_VALUE_H
#define ASYNCGEN_SETTINGS_POLICY_VALUE_H

#include "report.h"
#include "section.h"
#include "spelling.h"

struct policy_text {
    char text[POLICY_MAX_TEXT + 1];
};

/* Gives the field to `section`; or reports why not and returns false. */
bool async__policy_parse(enum policy_field field, struct span text, struct policy_section *section,
                         struct place place, struct report *report);
/* The field, as a file would give it. */
struct policy_text async__policy_text(enum policy_field field,
                                      const struct policy_section *section);

#endif
