/* What the layers say of each executor, and where they say it, before defaults and rules apply. */
#ifndef ASYNCGEN_SETTINGS_DRAFT_H
#define ASYNCGEN_SETTINGS_DRAFT_H

#include "functions.h"
#include "keys.h"
#include "report.h"

enum {
    SETTINGS_MAX_EXECUTORS = 1024
};

struct given {
    const struct key *key; /* NULL if the field was not given */
    struct place place;
    unsigned source;
};

struct draft {
    char name[ASYNC_MAX_NAME + 1];
    struct executor_values values; /* only the given fields mean anything */
    struct given given[FIELD_COUNT];
    struct policy_draft policy;
    unsigned section_source, section_line; /* of its latest [heading] */
    bool was_durable;                      /* some layer gave it that type */
    enum layer durable_layer;              /* the first that did */
    bool broken;                           /* a line was refused, so skip the rules between keys */
};

struct drafts {
    struct draft *items;
    size_t count, capacity;
    struct function_drafts functions;
    unsigned source; /* numbers the text being read, from 1 */
    struct report *report;
};

/* Reports a name that an executor may not have, and returns false. */
bool async__name_check(struct span name, struct place place, struct report *report);
/* Finds or adds an executor, which moves the others; or reports why not and returns NULL. */
struct draft *async__draft_declare(struct drafts *drafts, struct span name, struct place place);
/* Records a value. Layers must come in order, and a store's `text` must outlive the draft. */
void async__draft_set(struct drafts *drafts, struct draft *draft, const struct key *key,
                      struct span text, struct place place);

#endif
