/*
 * What the layers say of each function, and which function a name stands for.
 *
 * "[function Send]" may stand for the function `send`, but not if the same text also has a
 * "[function send]", which could be further down. So each text is first read into mentions, one for
 * each spelling. When the text has ended, each mention is bound to the function that it stands for.
 */
#ifndef ASYNCGEN_SETTINGS_FUNCTIONS_H
#define ASYNCGEN_SETTINGS_FUNCTIONS_H

#include "policy_draft.h"

enum {
    SETTINGS_MAX_FUNCTIONS = 1024
};

struct function_draft {
    char name[POLICY_MAX_NAME + 1];
    struct policy_draft policy;
    struct place place;    /* where it is first named */
    unsigned section_line; /* of a mention's [heading], or 0 */
    unsigned source;       /* the latest text that named it */
};

struct function_list {
    struct function_draft *items;
    size_t count, capacity;
};

struct function_drafts {
    const struct marked_function *marked;
    size_t marked_count;
    struct function_list mentions; /* in the text being read */
    struct function_list bound;    /* from the texts before it */
    struct report *report;
};

bool async__is_identifier(struct span name);
/* Finds or adds a mention, which moves the others; or reports why not and returns NULL. */
struct function_draft *async__function_mention(struct function_drafts *drafts, struct span name,
                                               struct place place);
/* Ends the text numbered `source`, and gives its mentions to the functions that they stand for. */
void async__functions_bind(struct function_drafts *drafts, unsigned source);

/* These two need the exact name, and return NULL if there is none. */
struct function_draft *async__function_find(const struct function_list *list, struct span name);
const struct marked_function *async__marked_find(const struct function_drafts *drafts,
                                                 struct span name);
/* Adds a draft, which moves the others; or reports why not and returns NULL. */
struct function_draft *async__function_add(struct function_list *list, struct span name,
                                           struct place place, struct report *report);

#endif
