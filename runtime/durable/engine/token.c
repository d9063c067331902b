#include "engine/token.h"

#include <stdlib.h>
#include <string.h>

struct token *async__token_take(struct engine *engine, const char *call)
{
    engine_lock(engine);
    struct token **link = &engine->tokens->in_doubt;
    while (*link && strcmp((*link)->call, call) != 0)
        link = &(*link)->next;
    struct token *token = *link;
    if (token)
        *link = token->next;
    engine_unlock(engine);
    if (!token && (token = calloc(1, sizeof *token))) {
        (void)snprintf(token->call, sizeof token->call, "%s", call);
        async_provider_new_id(token->text);
    }
    return token;
}

void async__token_return(struct engine *engine, struct token *token, int code)
{
    token->is_in_doubt = code && (token->is_in_doubt || code == ASYNC_EINDOUBT);
    if (!token->is_in_doubt) {
        free(token);
        return;
    }
    engine_lock(engine);
    token->next = engine->tokens->in_doubt;
    engine->tokens->in_doubt = token;
    engine_unlock(engine);
}
