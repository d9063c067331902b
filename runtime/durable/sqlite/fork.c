#include "sqlite/fork.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* it comes before any store's */
static struct sqlite_store *stores;
static int install_error;

static void prepare(void)
{
    pthread_mutex_lock(&mutex);
    for (struct sqlite_store *store = stores; store; store = store->next) {
        pthread_mutex_lock(&store->mutex);
        async__sqlite_close(store, false);
    }
}

static void resume(void)
{
    for (struct sqlite_store *store = stores; store; store = store->next)
        pthread_mutex_unlock(&store->mutex);
    pthread_mutex_unlock(&mutex);
}

/* While the child had the bell open, the parent's lock on it would outlive the parent. */
void async__sqlite_forget(struct store *store)
{
    struct sqlite_store *self = (struct sqlite_store *)store;
    async__sqlite_bell_close(&self->bell);
    self->has_lock = false;
}

static void resume_child(void)
{
    for (; stores; stores = stores->next) {
        async__sqlite_forget(&stores->base);
        stores->is_registered = false;
        pthread_mutex_unlock(&stores->mutex);
    }
    async__sqlite_forget_guards();
    pthread_mutex_unlock(&mutex);
}

static void install(void)
{
    install_error = pthread_atfork(prepare, resume, resume_child);
}

bool async__sqlite_register(struct sqlite_store *store)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    if (install_error)
        return false;
    pthread_mutex_lock(&mutex);
    store->next = stores;
    stores = store;
    store->is_registered = true;
    pthread_mutex_unlock(&mutex);
    return true;
}

void async__sqlite_unregister(struct sqlite_store *store)
{
    pthread_mutex_lock(&mutex);
    struct sqlite_store **link = &stores;
    while (*link != store)
        link = &(*link)->next;
    *link = store->next;
    store->is_registered = false;
    pthread_mutex_unlock(&mutex);
}
