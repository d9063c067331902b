/*
 * The providers, and the state that each keeps for a durable executor. An attachment is never
 * freed, so a thread that has read one may go on using it however the runtime is stopped or
 * started.
 */
#ifndef ASYNCGEN_STORED_ATTACHMENT_H
#define ASYNCGEN_STORED_ATTACHMENT_H

#include "executor/executor.h"

#include <asyncgen/provider.h>

struct attachment {
    const struct async_provider *provider;
    void *state;
    async_executor *executor;
    char *address; /* of its store; guarded by the attachments' lock */
    struct attachment *next;
};

/* The next two need the registry's lock. False if there is no room for another. */
bool async__providers_add(const struct async_provider *provider);
/*
 * Gives the settings to the provider that accepts the store, and lets the executor use it. Returns
 * 0, or an error's code with the reason, and the executor is then as it was. `built_in` may be
 * NULL.
 */
int async__attach(async_executor *executor, const struct async_store_settings *settings,
                  const struct async_provider *built_in, struct async_reason *reason);

bool async__attachment_has_address(const struct attachment *attachment, const char *address);
bool async__attachments_share_store(const struct attachment *a, const struct attachment *b);
/* The line of the dump that names the executor's store, if it has one. */
void async__report_store(async_executor *executor, FILE *out);

/*
 * After a request to the provider. No drain follows an exit handler, so this then ends its threads.
 */
void async__attachment_after_use(const struct attachment *attachment);

/* These call every provider's function of that name. */
void async__stores_wind_down(void);
void async__stores_stop(void);

#endif
