#include "ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CODE = 1000000,
    SLACK = 16384, /* for moves that are under way when the budget runs out */
    PRINTED_BREACHES = 10
};

static struct ticket *tickets;
static size_t budget;
static atomic_size_t issued;
static atomic_uint breach_count;

void breach(const char *file, int line, const char *rule)
{
    if (breach_count++ < PRINTED_BREACHES)
        (void)fprintf(stderr, "%s:%d: broken: %s\n", file, line, rule);
}

unsigned breaches(void)
{
    return breach_count;
}

void mark(struct ticket *ticket, enum mark mark)
{
    atomic_fetch_add_explicit(&ticket->marks[mark], 1, memory_order_relaxed);
}

unsigned marks(struct ticket *ticket, enum mark mark)
{
    return atomic_load_explicit(&ticket->marks[mark], memory_order_relaxed);
}

int ticket_code(const struct ticket *ticket)
{
    return FIRST_CODE + (int)(ticket - tickets);
}

static void note_outcome(int code, enum mark how)
{
    if (code >= FIRST_CODE)
        mark(&tickets[code - FIRST_CODE], how);
    else
        EXPECT(code == 0 || code == ASYNC_EREJECTED || code == ASYNC_EDISCARDED ||
               code == ASYNC_ECANCELLED || code == ASYNC_ETIMEOUT || code == ASYNC_EDEADLOCK ||
               code == ASYNC_ESHUTDOWN || code == ASYNC_ETAKEN || code == ASYNC_EABANDONED ||
               code == EAGAIN);
}

void ledger_read(int code)
{
    note_outcome(code, READ);
}

static void report(const struct async_error *error, void *unused)
{
    (void)unused;
    EXPECT(error->code != ASYNC_EDISCARDED && error->code != ASYNC_ECANCELLED);
    note_outcome(error->code, REPORTED);
}

void ledger_open(size_t calls)
{
    budget = calls;
    issued = 0;
    tickets = malloc((budget + SLACK) * sizeof *tickets);
    if (!tickets)
        abort();
    async_set_uncaught_handler(report, NULL);
}

bool ledger_has_room(void)
{
    return atomic_load_explicit(&issued, memory_order_relaxed) < budget;
}

struct ticket *ticket_new(enum sort sort, struct dice *dice, unsigned depth)
{
    size_t index = atomic_fetch_add_explicit(&issued, 1, memory_order_relaxed);
    if (index >= budget + SLACK)
        abort();
    tickets[index] = (struct ticket){.sort = sort, .depth = depth, .dice = {roll(dice)}};
    return &tickets[index];
}

/* It may have run out of time, or have been cancelled or refused when it was to be retried. */
static bool is_overruled(const struct ticket *ticket, int code)
{
    bool is_refusal = code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN ||
                      code == ASYNC_EDISCARDED || code == ASYNC_EREJECTED ||
                      code == ASYNC_EDEADLOCK;
    return is_refusal ? ticket->may_time_out || ticket->adopts || ticket->service.code == EAGAIN
                      : code == ASYNC_ETIMEOUT && ticket->may_time_out;
}

void ticket_settled(struct ticket *ticket, int code)
{
    ledger_read(code);
    if (ticket->sort == OTHER)
        return;
    if (!marks(ticket, RAN)) {
        EXPECT(code != 0);
        EXPECT(ticket->sort == CALLBACK || ticket->sort == SERVED || marks(ticket, DROPPED) == 1);
        mark(ticket, NEVER);
        return;
    }
    EXPECT(ticket->returned);
    if (ticket->sort == SERVED)
        EXPECT(!ticket->service.in_attempt &&
               (code == ticket->service.code || is_overruled(ticket, code)));
    else if (!ticket->adopts)
        EXPECT(marks(ticket, FAILED) ? code == ticket_code(ticket) : code == 0);
}

void ticket_drop(struct ticket *ticket)
{
    mark(ticket, DROPPED);
}

void ticket_destroy(void *ticket)
{
    mark(ticket, DESTROYED);
}

void ticket_retain(struct ticket *ticket)
{
    mark(ticket, RETAINED);
}

void ticket_release(struct ticket *ticket)
{
    mark(ticket, RELEASED);
}

static void audit(struct ticket *ticket)
{
    unsigned ran = marks(ticket, RAN), before = breaches();
    if (ticket->sort == CALLBACK || ticket->sort == SERVED || ticket->sort == OTHER)
        EXPECT(ran <= 1);
    else
        EXPECT(ran + marks(ticket, DROPPED) == 1);
    EXPECT(!ran || ticket->returned);
    EXPECT(!ran || !marks(ticket, NEVER));
    EXPECT(marks(ticket, MADE) == marks(ticket, DESTROYED));
    EXPECT(marks(ticket, RETAINED) == marks(ticket, RELEASED));
    EXPECT(marks(ticket, WATCHED) == marks(ticket, SETTLED));
    /* A timeout takes the place of the body's own failure. */
    if (!ticket->may_time_out || marks(ticket, REPORTED))
        EXPECT(marks(ticket, REPORTED) == (marks(ticket, FAILED) && !marks(ticket, READ)));
    if (breaches() == before || before >= PRINTED_BREACHES)
        return;
    (void)fprintf(stderr, "  by a ticket of sort %d with the marks", ticket->sort);
    for (enum mark mark = RAN; mark < MARKS; mark++)
        (void)fprintf(stderr, " %u", marks(ticket, mark));
    (void)fputc('\n', stderr);
}

struct totals ledger_close(void)
{
    struct totals totals = {0};
    for (struct ticket *ticket = tickets; ticket < tickets + issued; ticket++) {
        audit(ticket);
        totals.issued[ticket->sort]++;
        totals.ran[ticket->sort] += marks(ticket, RAN);
    }
    free(tickets);
    return totals;
}
