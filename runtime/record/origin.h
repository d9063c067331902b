/*
 * Where calls came from, for ASYNC_ORIGINS. An origin is a chain of sites: where a call was
 * submitted, then where the call that submitted it was, and so on. Calls that came the same way
 * share one origin, which lasts as long as the process does. packaging/asyncgen-gdb.py reads these
 * records too.
 *
 * Two rules bound the memory. A long chain keeps only its newest sites and its oldest one. And once
 * the table is half full, a new chain keeps only its newest site, which leaves room for every site
 * that a program is likely to have.
 */
#ifndef ASYNCGEN_RECORD_ORIGIN_H
#define ASYNCGEN_RECORD_ORIGIN_H

#include "os/backtrace.h"
#include "record/intern.h"

#include <stdio.h>

/* 0 if the origin was not recorded. */
typedef record_id origin_id;

enum site_kind {
    SITE_IN_CODE,
    SITE_IN_STORE,   /* a provider took the call from its store */
    SITE_IN_SETTINGS /* its function has a `cron` */
};

struct submission {
    const char *function; /* static */
    enum site_kind kind;
    const struct backtrace *stack; /* for SITE_IN_CODE; otherwise NULL */
    bool has_parent;               /* a call made it */
    origin_id parent;
};

/* Call this before any origin is made, and on one thread at a time. Returns whether there was
 * memory, and says so on stderr if there was not. */
bool async__origins_open(void);
/* With a stack, call it after async__loader_enter. Returns 0 if the table is full. */
origin_id async__origin_new(const struct submission *submission);

/* Writes whole lines that begin with `indent` spaces. It takes no lock but the stream's. */
void async__origin_write(origin_id origin, int indent, FILE *out);
/* The same, but all of the text passes through `write`. */
void async__origin_write_with(origin_id origin, int indent, FILE *out,
                              void (*write)(FILE *out, const char *text));

#endif
