#include "stored/attachment.h"

#include "os/fork.h"
#include "settings/settings.h"

#include <stdlib.h>

enum {
    MOST_PROVIDERS = 16
};

static const struct async_provider *providers[MOST_PROVIDERS];
static size_t provider_count;

/* The list only grows, at its head, so it can be walked with no lock. */
static _Atomic(struct attachment *) attachments;
static pthread_mutex_t address_lock = PTHREAD_MUTEX_INITIALIZER;

bool async__providers_add(const struct async_provider *provider)
{
    for (size_t i = 0; i < provider_count; i++)
        if (providers[i] == provider)
            return true;
    if (provider_count == MOST_PROVIDERS)
        return false;
    providers[provider_count++] = provider;
    return true;
}

static const struct async_provider *provider_for(const char *address,
                                                 const struct async_provider *built_in)
{
    for (size_t i = provider_count; i--;)
        if (providers[i]->accepts(address))
            return providers[i];
    return built_in && built_in->accepts(address) ? built_in : NULL;
}

/* NULL if there is no memory. */
static struct attachment *attachment_for(async_executor *executor,
                                         const struct async_provider *provider)
{
    struct attachment *attachment = atomic_load(&attachments);
    while (attachment && (attachment->executor != executor || attachment->provider != provider))
        attachment = attachment->next;
    if (attachment || !(attachment = malloc(sizeof *attachment)))
        return attachment;
    *attachment = (struct attachment){provider, provider->create(executor), executor, NULL,
                                      atomic_load(&attachments)};
    if (!attachment->state) {
        free(attachment);
        return NULL;
    }
    atomic_store(&attachments, attachment);
    return attachment;
}

int async__attach(async_executor *executor, const struct async_store_settings *settings,
                  const struct async_provider *built_in, struct async_reason *reason)
{
    const struct attachment *current = atomic_load(&executor->attachment);
    const struct async_provider *provider =
        current ? current->provider : provider_for(settings->store, built_in);
    if (!provider) {
        (void)snprintf(reason->text, sizeof reason->text,
                       "no provider in this program knows that kind of store");
        return ASYNC_ESETTINGS;
    }
    struct attachment *attachment = attachment_for(executor, provider);
    char *address = attachment ? strdup(settings->store) : NULL;
    (void)snprintf(reason->text, sizeof reason->text, "%s", async_strerror(ASYNC_ENOMEM));
    int code = address ? provider->configure(attachment->state, settings, reason) : ASYNC_ENOMEM;
    if (code) {
        free(address);
        return code;
    }
    pthread_mutex_lock(&address_lock);
    free(attachment->address);
    attachment->address = address;
    pthread_mutex_unlock(&address_lock);
    atomic_store(&executor->attachment, attachment);
    return 0;
}

bool async__attachment_has_address(const struct attachment *attachment, const char *address)
{
    pthread_mutex_lock(&address_lock);
    bool same = strcmp(attachment->address, address) == 0;
    pthread_mutex_unlock(&address_lock);
    return same;
}

bool async__attachments_share_store(const struct attachment *a, const struct attachment *b)
{
    if (a == b)
        return true;
    pthread_mutex_lock(&address_lock);
    bool same = a->provider == b->provider && strcmp(a->address, b->address) == 0;
    pthread_mutex_unlock(&address_lock);
    return same;
}

void async__report_store(async_executor *executor, FILE *out)
{
    const struct attachment *attachment = atomic_load(&executor->attachment);
    if (!attachment)
        return;
    /* The stream may block, so it is not written under the lock. */
    char address[STORE_MAX_ADDRESS + 1];
    pthread_mutex_lock(&address_lock);
    (void)snprintf(address, sizeof address, "%s", attachment->address);
    pthread_mutex_unlock(&address_lock);
    (void)fputs("  store: ", out);
    async__settings_write_store(address, out);
    (void)fputc('\n', out);
}

void async__attachment_after_use(const struct attachment *attachment)
{
    /* The gate is still open if a body has called exit, and its call must not be given back. */
    if (async__self.exiting && atomic_load(&attachment->executor->gate) & GATE_CLOSED)
        async__stores_stop();
}

#define FOR_EACH_ATTACHMENT(each) \
    for (const struct attachment *each = atomic_load(&attachments); each; each = each->next)

void async__stores_wind_down(void)
{
    FOR_EACH_ATTACHMENT (attachment)
        attachment->provider->wind_down(attachment->state);
}

void async__stores_stop(void)
{
    FOR_EACH_ATTACHMENT (attachment)
        attachment->provider->stop(attachment->state);
}

static void forget_stores(void)
{
    pthread_mutex_init(&address_lock, NULL);
    FOR_EACH_ATTACHMENT (attachment)
        attachment->provider->forget(attachment->state);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_stores);
}
