#include "task/resources.h"

#include "future/future.h"
#include "os/fork.h"

#include <stdlib.h>

struct opened {
    const struct async_resource *resource;
    void *value;
    bool used_outside_calls; /* so only its own thread knows when it is free */
    struct opened *older;
};

/* A thread that has opened a resource. */
struct user {
    pthread_mutex_t lock; /* guards `newest`, and comes after `users_lock` */
    struct opened *newest;
    /*
     * Guarded by `users_lock`. Only one thread closes its resources at a time, to keep their order.
     */
    bool is_ending, drain_is_closing;
    struct user *next, **back;
    uint8_t generation; /* of the process that made it */
};

static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t drain_has_closed = PTHREAD_COND_INITIALIZER;
static struct user *users;
static pthread_key_t thread_end;
static bool has_key;
static THREAD_LOCAL struct user *this_user;

static void close_all(struct opened *opened)
{
    UNCANCELLABLE;
    for (struct opened *older; opened; opened = older) {
        older = opened->older;
        if (opened->resource->close)
            opened->resource->close(opened->value, opened->resource->context);
        free(opened);
    }
}

/*
 * Takes its newest resource. With `spare_own` it takes none if that was used outside calls, so the
 * older ones, which it may depend on, stay open too.
 */
static struct opened *take_newest(struct user *user, bool spare_own)
{
    pthread_mutex_lock(&user->lock);
    struct opened *taken = user->newest;
    if (taken && spare_own && taken->used_outside_calls)
        taken = NULL;
    if (taken) {
        user->newest = taken->older;
        taken->older = NULL;
    }
    pthread_mutex_unlock(&user->lock);
    return taken;
}

/* One at a time, since closing a resource may use an older one. */
void async__resources_close_own(void)
{
    for (struct opened *opened; this_user && (opened = take_newest(this_user, false));)
        close_all(opened);
}

void async__resources_close_others(void)
{
    struct opened *first = NULL, **end = &first;
    pthread_mutex_lock(&users_lock);
    for (struct user *user = users; user; user = user->next) {
        while (user != this_user && !user->is_ending && (*end = take_newest(user, true))) {
            user->drain_is_closing = true;
            end = &(*end)->older;
        }
    }
    pthread_mutex_unlock(&users_lock);
    close_all(first);

    pthread_mutex_lock(&users_lock);
    for (struct user *user = users; user; user = user->next)
        user->drain_is_closing = false;
    pthread_cond_broadcast(&drain_has_closed);
    pthread_mutex_unlock(&users_lock);
}

static void begin_to_end(struct user *user)
{
    UNCANCELLABLE;
    pthread_mutex_lock(&users_lock);
    user->is_ending = true;
    while (user->drain_is_closing && user->newest)
        pthread_cond_wait(&drain_has_closed, &users_lock);
    pthread_mutex_unlock(&users_lock);
}

static void on_thread_end(void *value)
{
    struct user *user = value;
    if (forked_since(user->generation))
        return;       /* it was the parent's */
    this_user = user; /* macOS has reset the thread's variables by now */
    begin_to_end(user);
    async__resources_close_own();
    if (!this_user)
        return; /* a resource's close function has forked, and this is the child */
    this_user = NULL;
    pthread_mutex_lock(&users_lock);
    if ((*user->back = user->next))
        user->next->back = user->back;
    pthread_mutex_unlock(&users_lock);
    pthread_mutex_destroy(&user->lock);
    free(user);
}

/* False if there is no memory. */
static bool become_user(void)
{
    struct user *user = malloc(sizeof *user);
    pthread_mutex_lock(&users_lock);
    has_key = has_key || pthread_key_create(&thread_end, on_thread_end) == 0;
    if (user && has_key && pthread_setspecific(thread_end, user) == 0) {
        *user = (struct user){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .next = users,
                              .back = &users,
                              .generation = async__generation};
        if (users)
            users->back = &user->next;
        this_user = users = user;
    } else {
        free(user);
    }
    pthread_mutex_unlock(&users_lock);
    return this_user != NULL;
}

/* Whether a drain would wait for the code that is asking. */
static bool is_in_counted_call(void)
{
    const struct call *call = async__self.call;
    return call && call->future->executor && !async__self.exiting;
}

static void *find(const struct async_resource *resource)
{
    pthread_mutex_lock(&this_user->lock);
    struct opened *opened = this_user->newest;
    while (opened && opened->resource != resource)
        opened = opened->older;
    void *value = opened ? opened->value : NULL;
    if (opened)
        opened->used_outside_calls |= !is_in_counted_call();
    pthread_mutex_unlock(&this_user->lock);
    return value;
}

static void *fail(int code, const struct async_resource *resource, const char *why)
{
    async_fail(code, "cannot open %s: %s",
               resource && resource->name ? resource->name : "a resource", why);
    return NULL;
}

void *async_resource_get(const struct async_resource *resource)
{
    if (!resource || !resource->open)
        return fail(ASYNC_EINVAL, resource, "it has no open function");
    void *value = this_user ? find(resource) : NULL;
    if (value)
        return value;
    struct opened *opened = this_user || become_user() ? malloc(sizeof *opened) : NULL;
    if (!opened)
        return fail(ASYNC_ENOMEM, resource, async_strerror(ASYNC_ENOMEM));
    UNCANCELLABLE;
    value = resource->open(resource->context);
    /* There is no user now if `open` has forked, and this is the child. */
    if (!value || !this_user) {
        free(opened);
        return value || !async__self.call
                   ? value
                   : fail(ASYNC_EFAILED, resource, "its open function returned NULL");
    }
    pthread_mutex_lock(&this_user->lock);
    *opened = (struct opened){resource, value, !is_in_counted_call(), this_user->newest};
    this_user->newest = opened;
    pthread_mutex_unlock(&this_user->lock);
    return value;
}

/* The child must neither use nor close what its parent has open. */
static void forget_users(void)
{
    pthread_mutex_init(&users_lock, NULL);
    pthread_cond_init(&drain_has_closed, NULL);
    this_user = users = NULL;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_users);
}
