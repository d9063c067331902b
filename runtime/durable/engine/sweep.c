#include "engine/sweep.h"

#include "engine/health.h"

#include <stdlib.h>
#include <string.h>

enum {
    PART_SIZE = 256,
    /* The pause after a part, as a multiple of the time that the part took. */
    URGENT_PAUSE = 3,
    IDLE_PAUSE = 30
};

void async__sweep_ask_for_pass(struct engine *engine, enum pass pass)
{
    if (pass > engine->sweep->next_pass)
        engine->sweep->next_pass = pass;
}

/* What a look-up has found. Its futures settle afterwards, when the store is no longer in use. */
struct part {
    struct watch *watches[PART_SIZE];
    const char *ids[PART_SIZE];
    struct call_row *ends[PART_SIZE]; /* each is one block, or NULL */
    size_t count;
};

/* With no memory, the next pass finds it again. */
static void copy_if_ended(void *context, size_t index, const struct call_row *call)
{
    struct part *part = context;
    size_t message_size = call->message ? strlen(call->message) + 1 : 0;
    struct call_row *copy = call_is_live(call->state)
                                ? NULL
                                : malloc(sizeof *copy + call->result.length + 1 + message_size);
    if (!copy)
        return;
    char *result = (char *)(copy + 1), *message = result + call->result.length + 1;
    memcpy(result, call->result.bytes ? call->result.bytes : "", call->result.length + 1);
    *copy = (struct call_row){
        .state = call->state,
        .result = {result, call->result.length},
        .code = call->code,
        .message = call->message ? memcpy(message, call->message, message_size) : NULL};
    free(part->ends[index]);
    part->ends[index] = copy;
}

static void choose(struct engine *engine, struct part *part, struct watch *watch)
{
    if (async__watch_visit(engine, watch)) {
        part->ids[part->count] = watch->id;
        part->watches[part->count++] = watch;
    }
}

/*
 * The urgent watches may take only half of a part while there is a pass. They are chosen last,
 * since they join the end of the other queue, where the pass must not meet them again.
 */
static void choose_part(struct engine *engine, struct part *part)
{
    const struct watches *watches = engine->watches;
    struct sweep *sweep = engine->sweep;
    size_t share = TAILQ_EMPTY(&watches->urgent) ? PART_SIZE : PART_SIZE / 2;
    const struct watch *last = TAILQ_LAST(&watches->others, watch_list);
    for (; last && sweep->left_in_pass && share; sweep->left_in_pass--, share--) {
        struct watch *watch = TAILQ_FIRST(&watches->others);
        last = watch == last ? NULL : last;
        choose(engine, part, watch);
    }
    sweep->left_in_pass = last ? sweep->left_in_pass : 0;
    for (size_t i = part->count; i < PART_SIZE && !TAILQ_EMPTY(&watches->urgent); i++)
        choose(engine, part, TAILQ_FIRST(&watches->urgent));
}

static void look_up(struct engine *engine, struct part *part)
{
    bool succeeded = async__health_look_up(engine, part->ids, part->count, copy_if_ended, part);
    for (size_t i = 0; i < part->count; i++) {
        if (part->ends[i])
            async__watch_settle(engine, part->watches[i], part->ends[i]);
        free(part->ends[i]);
    }
    if (!succeeded)
        async__sweep_ask_for_pass(engine, PASS_URGENT);
}

void async__sweep_one(struct engine *engine, struct watch *watch)
{
    look_up(engine, &(struct part){.watches = {watch}, .ids = {watch->id}, .count = 1});
}

static int64_t when_due(const struct engine *engine)
{
    const struct watches *watches = engine->watches;
    const struct sweep *sweep = engine->sweep;
    bool is_urgent = !TAILQ_EMPTY(&watches->urgent) || sweep->pass == PASS_URGENT ||
                     sweep->next_pass == PASS_URGENT;
    if (!is_urgent && !sweep->pass && !sweep->next_pass)
        return STORE_NEVER;
    int64_t pause = least(sweep->part_took * (is_urgent ? URGENT_PAUSE : IDLE_PAUSE), SECOND);
    return most(sweep->part_ended + pause, async__health_next_try(engine, ACCESS_READ, false));
}

int64_t async__sweep_if_due(struct engine *engine)
{
    const struct watches *watches = engine->watches;
    struct sweep *sweep = engine->sweep;
    if (!watches->table.count)
        sweep->pass = sweep->next_pass = PASS_NONE;
    int64_t began = time_now(), due = when_due(engine);
    if (began < due)
        return due;
    if (!sweep->pass) {
        sweep->pass = sweep->next_pass;
        sweep->next_pass = PASS_NONE;
        sweep->left_in_pass = sweep->pass ? watches->table.count : 0;
    }
    struct part part = {0};
    choose_part(engine, &part);
    if (!sweep->left_in_pass)
        sweep->pass = PASS_NONE;
    if (part.count)
        look_up(engine, &part);
    sweep->part_ended = time_now();
    sweep->part_took = sweep->part_ended - began;
    return sweep->part_ended;
}
