/*
 * The tokens of cancels (see struct cancellation). The token of a cancel that has stayed in doubt
 * is kept for this process's next cancel of the same call. So a program that tries again cannot
 * take another caller off a unique call. If that next cancel is for another future, the outcome is
 * as if the first had not been committed. Any thread that does not have the lock may use these
 * functions.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_TOKEN_H
#define ASYNCGEN_DURABLE_ENGINE_TOKEN_H

#include "engine/engine.h"

struct token {
    struct token *next;
    char call[ASYNC_ID_SIZE], text[ASYNC_ID_SIZE];
    bool is_in_doubt;
};

/* Guarded by the engine's lock. */
struct tokens {
    struct token *in_doubt;
};

/* Returns a token for a cancel of that call, or NULL if there is no memory. */
struct token *async__token_take(struct engine *engine, const char *call);
/* Frees or keeps the token of a cancel that has ended with `code`. */
void async__token_return(struct engine *engine, struct token *token, int code);

#endif
