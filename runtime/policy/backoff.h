/* Whether a failed attempt is retried, and after how long. */
#ifndef ASYNCGEN_POLICY_BACKOFF_H
#define ASYNCGEN_POLICY_BACKOFF_H

#include "settings/policy.h"

/* The wait after the attempt with this number has failed with `code`; or -1 if it was the last. */
int64_t async__retry_delay(const struct settings_policy *policy, uint32_t attempt, int code);

#endif
