/*
 * Named values on standard output: one JSON object on one line, or else a line for each value. What
 * is absent is null in JSON, and has no line otherwise.
 */
#ifndef ASYNCGEN_DURABLE_JOBS_RECORD_H
#define ASYNCGEN_DURABLE_JOBS_RECORD_H

#include "store/call.h"

struct record {
    bool is_json;
    bool has_begun; /* start with this false */
};

void record_text(struct record *record, const char *name, struct stored_text text);
void record_number(struct record *record, const char *name, int64_t number);
void record_flag(struct record *record, const char *name, bool flag);
/* A date of 0 is absent. */
void record_date(struct record *record, const char *name, int64_t date);
void record_end(const struct record *record);

#endif
