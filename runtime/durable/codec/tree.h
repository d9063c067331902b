/* A stored text as a tree of json-c objects, which holds all that the text said. */
#ifndef ASYNCGEN_DURABLE_CODEC_TREE_H
#define ASYNCGEN_DURABLE_CODEC_TREE_H

#include "codec/place.h"

#include <json-c/json.h>

/* Returns 0, ASYNC_EMISMATCH or ASYNC_ENOMEM. After a success, call json_object_put. */
int async__tree_parse(const char *json, size_t length, json_object **tree,
                      struct async_reason *reason);

/* Members are in the order of the text, and a name may repeat. Do not look one up with json-c. */
#define FOR_EACH_ENTRY(entry, object)                                                         \
    for (const struct lh_entry *entry = lh_table_head(json_object_get_object(object)); entry; \
         entry = lh_entry_next(entry))
const char *async__entry_name(const struct lh_entry *entry);

/* The contents of a string, or a number's digits with nothing rounded. */
struct token {
    const char *text; /* NULL for any other value */
    size_t length;
    char digits[sizeof "-9223372036854775808"];
};
void async__token_of(json_object *value, struct token *token);

/* Refuses a value with "expected `wanted`, but found ...". */
int async__wrong_type(struct async_reason *reason, const struct place *place, const char *wanted,
                      json_object *value);

#endif
