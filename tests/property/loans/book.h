/*
 * The records of loans, of scopes, and of the bodies that use them. Records last for the round, but
 * each buffer is freed as soon as the API says that it may be. The flags are relaxed atomics, so
 * that they order nothing and hide no race from ThreadSanitizer.
 */
#ifndef TESTS_BOOK_H
#define TESTS_BOOK_H

#include "../dice.h"

#include <asyncgen/async.h>

#include <stdatomic.h>

enum {
    MAX_KEPT = 4
};

typedef ASYNC_FUTURE(int) int_future;

/* The buffers that are lent to one tree of calls, and reclaimed together. */
struct loan {
    _Atomic(struct part *) parts;
    atomic_bool reclaimed;
};

/* A scope. */
struct group {
    struct group *outer;
    atomic_bool ended;
};

/* Where in a tree something is made. */
struct place {
    struct loan *loan;   /* NULL if it borrows nothing */
    struct group *group; /* NULL outside any scope */
    unsigned height;     /* how many more levels may be made below */
    struct kept *kept;   /* NULL if the lender cannot wait for handles other than the root's */
};

/* Handles that the lender has retained from the middle of a tree. */
struct kept {
    int_future futures[MAX_KEPT];
    size_t count;
};

/* What one body is given. */
struct part {
    struct place place;
    struct dice dice;
    char *buffer;
    struct part *next; /* of the same loan */
    atomic_uint runs, hook_runs;
    bool must_run;
    /* An observer may reclaim a loan, or note the end of a scope. */
    struct loan *reclaims;
    struct group *ends;
    /* For the part that makes a loan or a scope. */
    struct loan own_loan;
    struct group own_group;
};

/* Between rounds, with the runtime at rest. Closing checks each part, and returns their number. */
void book_open(uint64_t seed);
size_t book_close(void);

/* It has a new buffer if the place has a loan. */
struct part *part_new(struct place place, struct dice *dice);
struct loan *loan_new(struct dice *dice);
struct group *group_new(struct group *outer, struct dice *dice);

/* Checks that the part's loan and scopes have not ended. */
void check_in_time(const struct part *part);
/* Checks that, and writes to the buffer. */
void touch(struct part *part);
void reclaim(struct loan *loan);
void group_end(struct group *group);
/* Checks that a tree can end with this code. */
void check_outcome(int code);

/* From any thread. A breach ends the process, since freed memory may be in use. */
#define EXPECT(condition) ((condition) ? (void)0 : breach(__FILE__, __LINE__, #condition))
_Noreturn void breach(const char *file, int line, const char *rule);

#endif
