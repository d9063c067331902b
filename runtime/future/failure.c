#include "future/failure.h"

#include "future/self.h"
#include "os/blocks.h"
#include "os/uncancellable.h"

#include <asyncgen/runtime.h>

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

struct failure async__failure_of_last_resort = {
    .error = {ASYNC_ENOMEM, "out of memory", "asyncgen"}, .references = SIZE_MAX / 2, .read = true};

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static struct handler {
    void (*function)(const struct async_error *error, void *context);
    void *context;
} handler;
static THREAD_LOCAL origin_id reported_origin;

void async_set_uncaught_handler(void (*function)(const struct async_error *error, void *context),
                                void *context)
{
    pthread_mutex_lock(&handler_lock);
    handler = (struct handler){function, context};
    pthread_mutex_unlock(&handler_lock);
}

struct report {
    struct handler handler;
    const struct async_error *error;
};

static void call_handler(void *subject)
{
    const struct report *report = subject;
    report->handler.function(report->error, report->handler.context);
}

origin_id async__reported_origin(void)
{
    return reported_origin;
}

static void report(const struct async_error *error, const struct captures *captures,
                   origin_id origin)
{
    UNCANCELLABLE;
    pthread_mutex_lock(&handler_lock);
    struct handler chosen = handler;
    pthread_mutex_unlock(&handler_lock);

    /* A failure that the handler itself drops must not call it again without end. */
    if (!chosen.function || async__self.reporting) {
        flockfile(stderr);
        (void)fprintf(stderr, "asyncgen: uncaught error in %s: %s (%d)\n", error->function,
                      error->message, error->code);
        async__origin_write(origin, 2, stderr);
        funlockfile(stderr);
        return;
    }
    reported_origin = origin;
    async__self.reporting = true;
    async__captures_run(captures, call_handler, &(struct report){chosen, error});
    async__self.reporting = false;
}

/*
 * Allocates a failure with `*text_size` bytes after it. If it has to use a reserved block, it sets
 * `*text_size` to what fits there. Returns NULL if the reserve is empty too.
 */
static struct failure *allocate(struct async_error error, size_t *text_size, bool read)
{
    struct block block = block_take(sizeof(struct failure) + *text_size, alignof(struct failure));
    if (!block.memory) {
        block = async__block_take_reserved();
        *text_size = BLOCK_RESERVED_SIZE - sizeof(struct failure);
    }
    struct failure *failure = block.memory;
    if (failure)
        *failure = (struct failure){error, NULL, NULL, 1, read, block.source, 0};
    return failure;
}

struct failure *async__failure_v(int code, const char *function, const char *format,
                                 va_list arguments)
{
    int saved_errno = errno; /* for %m */
    struct async_error error = {code ? code : ASYNC_EFAILED, NULL, function};
    char brief[BLOCK_RESERVED_SIZE];
    va_list again;
    va_copy(again, arguments);
    int length = format ? vsnprintf(brief, sizeof brief, format, arguments) : -1;
    error.message = length < 0 ? async_strerror(error.code) : brief;

    size_t size = length < 0 ? 0 : (size_t)length + 1;
    struct failure *failure = allocate(error, &size, false);
    if (!failure) {
        report(&error, NULL, 0);
        failure = async__failure_retain(&async__failure_of_last_resort);
    } else if (length >= 0) {
        char *text = (char *)(failure + 1);
        errno = saved_errno;
        (void)vsnprintf(text, size, format, again);
        failure->error.message = text;
    }
    va_end(again);
    return failure;
}

struct failure *async__failure(int code, const char *function, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct failure *failure = async__failure_v(code, function, format, arguments);
    va_end(arguments);
    return failure;
}

struct failure *async__failure_quiet(int code, const char *function)
{
    size_t size = 0;
    struct failure *failure =
        allocate((struct async_error){code, async_strerror(code), function}, &size, true);
    return failure ? failure : async__failure_retain(&async__failure_of_last_resort);
}

struct failure *async__failure_retain(struct failure *failure)
{
    atomic_fetch_add(&failure->references, 1);
    return failure;
}

void async__failure_drop_owner(struct failure *failure)
{
    struct failure_owner *owner = atomic_exchange(&failure->owner, NULL);
    if (owner)
        owner->release(owner);
}

void async__failure_take_captures(struct failure *failure, struct captures *captures)
{
    struct captures *none = NULL;
    if (!failure || LOAD_RELAXED(&failure->read) ||
        !atomic_compare_exchange_strong(&failure->captures, &none, captures))
        async__captures_release(captures);
}

void async__failure_release(struct failure *failure)
{
    if (atomic_fetch_sub(&failure->references, 1) != 1)
        return;
    struct failure_owner *owner = atomic_exchange(&failure->owner, NULL);
    bool unread = !LOAD_RELAXED(&failure->read);
    if (owner) {
        atomic_store(&failure->references, 1);
        bool taken = unread && owner->offer(owner, failure);
        owner->release(owner);
        if (taken)
            return;
    }
    struct captures *captures = atomic_load(&failure->captures);
    if (unread)
        report(&failure->error, captures, atomic_load(&failure->origin));
    async__captures_release(captures);
    block_give((struct block){failure, failure->source});
}

void async__failure_raise(struct failure *failure)
{
    struct call *call = async__self.call;
    if (!call) {
        async__failure_release(failure);
    } else if (!call->failure) {
        call->failure = failure;
    } else {
        failure_discard(failure);
    }
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&handler_lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&handler_lock);
}

__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
}
