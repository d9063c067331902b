/* What the property test has asked for, and the rules that bodies, futures and the store must keep.
 */
#ifndef TESTS_ENGINE_LEDGER_H
#define TESTS_ENGINE_LEDGER_H

#include "fixture.h"

enum {
    MOST_ENTRIES = 4096,
    KEYS = 16,
    ATTEMPTS = 3 /* that engine.ini allows */
};

enum kind {
    PLAIN,
    DELAYED,
    RANKED,
    KEYED,
    SINGLE,
    LIMITED,
    SPACED,
    TIMED,
    OTHER,
    PARENT, /* its body waits for another durable call */
    KINDS
};

struct wish {
    enum kind kind;
    unsigned failures; /* how many attempts are to fail; a TIMED one then runs out of time */
    int key;           /* only one thread uses each */
    long micros;       /* that the body takes */
};

/* Forgets every entry, and sets the body. */
void ledger_open(void);
/* Returns the `n` for a call. Any thread may use this and the next five. */
int ledger_add(struct wish wish);
/* Whether the call was stored: 0, ASYNC_EINDOUBT, or the code with which it was refused. */
void ledger_note_fate(int n, int code);
/* Before a cancel. */
void ledger_note_cancel(int n);
/* Before and after a shutdown. */
void ledger_note_shutdown(bool has_begun);
/* Whether a shutdown has been under way at any time since the entry was added. */
bool ledger_saw_shutdown(int n);
void ledger_check_outcome(int n, int code, int value);
/* Once the store has no live call. Returns how many calls it has. */
long long ledger_check_store(void);

#endif
