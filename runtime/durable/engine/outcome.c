#include "engine/outcome.h"

#include "codec/codec.h"

static struct ending failed(enum call_state state, int code, const char *message)
{
    return (struct ending){
        .state = state, .code = code, .message = async__storable_text(message, LONGEST_MESSAGE)};
}

static struct ending retried_or_dead(const struct outcome *outcome, int code, const char *message)
{
    async_duration delay;
    if (!async_provider_retry(outcome->function, outcome->executor, outcome->failures + 1, code,
                              &delay))
        return failed(CALL_DEAD, code, message);
    struct ending ending = failed(CALL_RETRYING, code, message);
    ending.delay = micros_of(delay);
    return ending;
}

static struct ending succeeded(const struct outcome *outcome)
{
    char *json;
    struct async_reason reason;
    int code = async__encode_result(outcome->function, outcome->result, outcome->result_count,
                                    &json, &reason);
    return !code                  ? (struct ending){.state = CALL_SUCCEEDED, .result = json}
           : code == ASYNC_ENOMEM ? retried_or_dead(outcome, code, reason.text)
                                  : failed(CALL_DEAD, code, reason.text);
}

bool async__outcome_is_shortage(const struct outcome *outcome)
{
    int code = outcome->error ? outcome->error->code : 0;
    return !outcome->has_started && (code == ASYNC_ENOMEM || code == ASYNC_ENOTHREAD);
}

/* Whether the attempt says nothing about the call, which then goes back with nothing counted. */
static bool is_void(const struct outcome *outcome)
{
    int code = outcome->error ? outcome->error->code : 0;
    bool says_it_stopped = code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN;
    if (!outcome->has_started)
        return says_it_stopped || async__outcome_is_shortage(outcome);
    /* A body that was asked to stop may have left its work half done without failing. */
    return outcome->was_interrupted && !outcome->is_cancelled &&
           (says_it_stopped || (outcome->may_have_heard && code != ASYNC_ETIMEOUT));
}

struct ending async__outcome_ending(const struct outcome *outcome)
{
    const struct async_error *error = outcome->error;
    if (is_void(outcome))
        return (struct ending){.state = CALL_READY};
    if (!error)
        return succeeded(outcome);
    if (outcome->is_cancelled)
        return failed(CALL_CANCELLED, error->code, error->message);
    /* Another attempt would find again that the arguments do not fit. */
    if (!outcome->has_started && error->code == ASYNC_EMISMATCH)
        return failed(CALL_DEAD, error->code, error->message);
    return retried_or_dead(outcome, error->code, error->message);
}
