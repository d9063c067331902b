/* Describing an executor: its figures, and what it is running and holding. */
#ifndef ASYNCGEN_EXECUTOR_REPORT_H
#define ASYNCGEN_EXECUTOR_REPORT_H

#include "executor/executor.h"
#include "task/origins.h"

enum {
    TALLIED_FUNCTIONS = 32,
    TALLIED_ORIGINS = 16,
    ORIGINS_OF_FUNCTION = 4
};

/* Counts of calls by function, and by the first few origins of each. Start it zeroed. */
struct tally {
    const struct async_function *functions[TALLIED_FUNCTIONS];
    size_t calls[TALLIED_FUNCTIONS + 1]; /* the last is for all the others */
    struct tallied_origin {
        origin_id origin;
        uint32_t row; /* its place in `functions` */
        size_t calls;
    } origins[TALLIED_ORIGINS];
};

void async__tally_add(struct tally *tally, const struct async_function *function, origin_id origin);
/* Writes a line for each function, such as "  queued: 3 x send_mail", and under it the origins. */
void async__tally_write(const struct tally *tally, const char *label, FILE *out);

void async__report_queued(async_executor *executor, FILE *out);
/* Writes with no lock held. Returns 0 or ASYNC_ENOMEM. */
int async__report_dump(async_executor *executor, FILE *out);
/* For the `report` policy. */
void async__report_rejection(async_executor *executor, const char *function);

#endif
