/*
 * Every call carries a ticket, on which its fate is written. The marks are relaxed atomics, so that
 * keeping the ledger orders nothing and hides no race from ThreadSanitizer.
 */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "dice.h"

#include <asyncgen/async.h>

#include <stdatomic.h>

enum mark {
    RAN,
    DROPPED,   /* destroyed as an owned argument */
    MADE,      /* returned as an owned result */
    DESTROYED, /* as that result */
    FAILED,
    READ,     /* its failure was, by the test */
    REPORTED, /* its failure was, to the uncaught-error handler */
    NEVER,    /* a cancel said that it would not start */
    WATCHED,
    SETTLED, /* as its watchers saw */
    RETAINED,
    RELEASED,
    MARKS
};

enum sort {
    CALL,     /* a marked function, submitted now or after a delay */
    CALLBACK, /* the same, but nothing is told if it is dropped */
    STAGE,
    FORK,
    SERVED, /* a call with policies, which shares its ticket: see service.h */
    OTHER,  /* no body: a promise or a combinator */
    SORTS
};

typedef ASYNC_FUTURE(struct ticket *) ticket_future;

/* What each member of a family knows about it: see families.h. */
struct family {
    struct ticket *head;     /* is marked WATCHED for each member, and SETTLED as each reports */
    ASYNC_FUTURE(void) done; /* each member has a reference of its own */
    bool counts;             /* `done` is a countdown, not a plain promise */
    unsigned home;           /* the index of the executor on which most members run */
    unsigned generations;    /* how many more may follow this member's */
};

/* What a call with policies is checked by: see service.h. */
struct service {
    unsigned function, key;
    /* Numbers that were drawn just before and just after it was submitted. */
    uint64_t before;
    _Atomic uint64_t after;
    struct ticket *batch; /* the first of the calls that were made together with it */
    /* These two are used in that first ticket. */
    int64_t made_at;
    atomic_uint starts;
    /* Not atomic: only the runtime orders the attempts. */
    unsigned attempts;
    int code; /* with which the latest attempt's body ended */
    bool in_attempt;
    bool in_scope;
};

struct ticket {
    _Atomic unsigned marks[MARKS];
    enum sort sort;
    unsigned depth; /* of the calls that made it */
    bool adopts;    /* its body returns another call's future */
    bool may_time_out;
    bool confined; /* its body's hand is confined: see hand.h */
    /* Not atomic: only the runtime orders these. */
    struct dice dice; /* set by the caller, rolled by the body */
    bool returned;    /* set by the body, read after a wait */
    ticket_future future;
    struct family family; /* set by the caller, for a member of one */
    struct service service;
};

struct totals {
    uint64_t issued[SORTS], ran[SORTS];
};

/* Between rounds, with the runtime at rest. */
void ledger_open(size_t calls);
/* Checks every ticket. */
struct totals ledger_close(void);

bool ledger_has_room(void);
struct ticket *ticket_new(enum sort sort, struct dice *dice, unsigned depth);
void mark(struct ticket *ticket, enum mark mark);
unsigned marks(struct ticket *ticket, enum mark mark);

/* The code with which this ticket's body fails. */
int ticket_code(const struct ticket *ticket);
/* Notes that the test has read an outcome. */
void ledger_read(int code);
/* Checks the outcome of a call's own future against its ticket. */
void ticket_settled(struct ticket *ticket, int code);

/* The destructors of a ticket as an argument and as a result, and its count as a shared handle. */
void ticket_drop(struct ticket *ticket);
void ticket_destroy(void *ticket);
void ticket_retain(struct ticket *ticket);
void ticket_release(struct ticket *ticket);

/* From any thread. The first few breaches are printed. */
#define EXPECT(condition) ((condition) ? (void)0 : breach(__FILE__, __LINE__, #condition))
void breach(const char *file, int line, const char *rule);
unsigned breaches(void);

#endif
