#include "store/call.h"

#include <string.h>

static const char *const names[] = {[CALL_NEW] = "new",
                                    [CALL_DELAYED] = "delayed",
                                    [CALL_BLOCKED] = "blocked",
                                    [CALL_READY] = "ready",
                                    [CALL_RUNNING] = "running",
                                    [CALL_RETRYING] = "retrying",
                                    [CALL_SUCCEEDED] = "succeeded",
                                    [CALL_CANCELLED] = "cancelled",
                                    [CALL_DEAD] = "dead",
                                    [CALL_EXPIRED] = "expired",
                                    [CALL_UNKNOWN] = "unknown"};

const char *async__call_state_name(enum call_state state)
{
    return names[state];
}

enum call_state async__call_state_named(const char *name)
{
    for (enum call_state state = 0; state < CALL_STORED_STATES; state++)
        if (strcmp(name, names[state]) == 0)
            return state;
    return CALL_UNKNOWN;
}

bool async__is_call_id(const char *text)
{
    return strspn(text, "0123456789abcdef") == ASYNC_ID_SIZE - 1 && !text[ASYNC_ID_SIZE - 1];
}
