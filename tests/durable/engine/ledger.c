#include "ledger.h"

#include <errno.h>
#include <string.h>

#define RULE(n, condition) ((condition) ? (void)0 : broken(n, __LINE__, #condition))

static struct entry {
    struct wish wish;
    unsigned added_in; /* an epoch */
    int fate;
    bool is_cancelled, is_running;
    unsigned starts, last_attempt, started_in;
} entries[MOST_ENTRIES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* it guards everything here */
static int entry_count;
static unsigned epoch; /* it is odd during a shutdown */
static int last_of_key[KEYS];
static bool key_is_busy[KEYS], limited_is_busy;

static void broken(int n, int line, const char *rule)
{
    const struct entry *entry = &entries[n];
    (void)dprintf(STDOUT_FILENO, "\ncall %d: kind %d, %u to fail, fate %d, %u starts, attempt %u\n",
                  n, (int)entry->wish.kind, entry->wish.failures, entry->fate, entry->starts,
                  entry->last_attempt);
    unmet(__FILE__, line, rule);
}

static bool saw_shutdown_since(unsigned then)
{
    return then != epoch || then % 2;
}

/* On a busy machine, any attempt of a TIMED call may run out of time. */
static bool may_fail(const struct entry *entry, unsigned attempt)
{
    return attempt <= entry->wish.failures || entry->wish.kind == TIMED;
}

static struct wish enter(int n, unsigned attempt)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = &entries[n];
    struct wish wish = entry->wish;
    RULE(n, !entry->is_running);
    bool is_retry = attempt == entry->last_attempt + 1 &&
                    (!entry->starts || may_fail(entry, entry->last_attempt));
    bool was_given_back = attempt == entry->last_attempt && saw_shutdown_since(entry->started_in);
    /* The second call of a unique function is a new one if the first has ended. */
    RULE(n, is_retry || was_given_back || wish.kind == SINGLE);
    RULE(n, attempt <= ATTEMPTS);
    if (wish.kind == KEYED) {
        RULE(n, !key_is_busy[wish.key] && last_of_key[wish.key] <= n);
        key_is_busy[wish.key] = true;
        last_of_key[wish.key] = n;
    }
    RULE(n, wish.kind != LIMITED || !limited_is_busy);
    limited_is_busy |= wish.kind == LIMITED;
    entry->is_running = true;
    entry->starts++;
    entry->last_attempt = attempt;
    entry->started_in = epoch;
    pthread_mutex_unlock(&lock);
    return wish;
}

static void leave(int n, struct wish wish)
{
    pthread_mutex_lock(&lock);
    entries[n].is_running = false;
    key_is_busy[wish.key] &= wish.kind != KEYED;
    limited_is_busy &= wish.kind != LIMITED;
    pthread_mutex_unlock(&lock);
}

/* A negative `n` is the call that a PARENT waits for, which has no entry. */
static int body(int n)
{
    if (n < 0)
        return value_of(n);
    unsigned attempt = async_attempt();
    struct wish wish = enter(n, attempt);
    int value;
    if (wish.kind == PARENT && async_take(plain_async(-1 - n), &value) == 0)
        RULE(n, value == value_of(-1 - n));
    if (wish.micros)
        sleep_micros(wish.micros);
    if (attempt <= wish.failures && wish.kind == TIMED)
        async_sleep(ASYNC_FOREVER);
    else if (attempt <= wish.failures)
        async_fail(EIO, "as planned");
    leave(n, wish);
    return value_of(n);
}

void ledger_open(void)
{
    entry_count = 0;
    memset(last_of_key, 0, sizeof last_of_key);
    set_body(body);
}

int ledger_add(struct wish wish)
{
    pthread_mutex_lock(&lock);
    int n = entry_count++;
    REQUIRE(n < MOST_ENTRIES);
    entries[n] = (struct entry){.wish = wish, .added_in = epoch};
    pthread_mutex_unlock(&lock);
    return n;
}

void ledger_note_fate(int n, int code)
{
    pthread_mutex_lock(&lock);
    entries[n].fate = code;
    RULE(n, !code || code == ASYNC_ESTORE || code == ASYNC_EINDOUBT ||
                (code == ASYNC_ESHUTDOWN && saw_shutdown_since(entries[n].added_in)));
    pthread_mutex_unlock(&lock);
}

void ledger_note_cancel(int n)
{
    pthread_mutex_lock(&lock);
    entries[n].is_cancelled = true;
    pthread_mutex_unlock(&lock);
}

void ledger_note_shutdown(bool has_begun)
{
    pthread_mutex_lock(&lock);
    REQUIRE(++epoch % 2 == has_begun);
    pthread_mutex_unlock(&lock);
}

bool ledger_saw_shutdown(int n)
{
    pthread_mutex_lock(&lock);
    bool saw = saw_shutdown_since(entries[n].added_in);
    pthread_mutex_unlock(&lock);
    return saw;
}

/* Needs the lock. A cancelled call keeps the failure of the attempt that was running. */
static void check_code(int n, int code)
{
    const struct entry *entry = &entries[n];
    int failure = entry->wish.kind == TIMED ? ASYNC_ETIMEOUT : EIO;
    if (code == ASYNC_ECANCELLED)
        RULE(n, entry->is_cancelled);
    else if (code)
        RULE(n, code == failure && may_fail(entry, entry->is_cancelled ? 1 : ATTEMPTS));
    else
        RULE(n, entry->starts &&
                    (entry->last_attempt > entry->wish.failures || entry->wish.kind == SINGLE ||
                     (entry->wish.kind == TIMED && entry->is_cancelled)));
}

void ledger_check_outcome(int n, int code, int value)
{
    pthread_mutex_lock(&lock);
    check_code(n, code);
    RULE(n, code || value == value_of(n));
    pthread_mutex_unlock(&lock);
}

static void check_entry(int n, long long rows, int code)
{
    const struct entry *entry = &entries[n];
    if (entry->wish.kind == SINGLE)
        RULE(n, rows <= 2 && (rows || entry->fate));
    else if (entry->fate == ASYNC_EINDOUBT)
        RULE(n, rows <= 1);
    else
        RULE(n, rows == !entry->fate);
    if (rows)
        check_code(n, code);
    else
        RULE(n, !entry->starts);
}

long long ledger_check_store(void)
{
    REQUIRE(sql("SELECT count(*) FROM asyncgen_calls WHERE crashes") == 0);
    pthread_mutex_lock(&lock);
    for (int n = 0; n < entry_count; n++) {
        static const char from[] = "FROM asyncgen_calls WHERE json_extract(arguments, '$.n')";
        check_entry(n, sql("SELECT count(*) %s = %d", from, n),
                    (int)sql("SELECT code %s = %d", from, n));
    }
    pthread_mutex_unlock(&lock);
    return sql("SELECT count(*) FROM asyncgen_calls");
}
