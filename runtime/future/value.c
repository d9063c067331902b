#include "future/value.h"

#include "os/fork.h"

/* The value of a future that owns a pointer by a destructor chosen at run time. */
struct owned {
    void *pointer;
    void (*destroy)(void *pointer);
};

static void destroy_owned(void *slot)
{
    const struct owned *owned = slot;
    if (owned->pointer)
        owned->destroy(owned->pointer);
}

static struct async_function owned_function = {
    .name = "async_own_result", .result = {.carry = ASYNC_CARRY_OWN, .release = destroy_owned}};

outcome async__value_owning(void *pointer, void (*destroy)(void *pointer), const char *function)
{
    struct owned owned = {pointer, destroy};
    struct shape shape = {sizeof(async_future), sizeof owned, alignof(struct owned), 0, 0};
    async_future *holder = future_new(&owned_function, shape, SETTLED | CLAIMED | REFERENCE, 0);
    if (!holder) {
        destroy_owned(&owned);
        return outcome_failed(async__failure(ASYNC_ENOMEM, function, NULL));
    }
    memcpy(future_frame(holder), &owned, sizeof owned);
    return (outcome){(uintptr_t)holder | OUTCOME_IS_FUTURE};
}

/* Only stages whose input has other holders are listed, so the list is short and seldom used. */
static pthread_mutex_t readers_lock = PTHREAD_MUTEX_INITIALIZER;
static struct reader *readers;

void async__reader_begin(struct reader *reader, async_future *stage, async_future *input)
{
    async_future *holder = future_failure(input) ? NULL : future_holder(input);
    enum async_carry carry = holder ? holder->function->result.carry : ASYNC_CARRY_VALUE;
    bool owned =
        carry == ASYNC_CARRY_OWN || carry == ASYNC_CARRY_STRING || carry == ASYNC_CARRY_ARRAY;
    reader->holder = NULL;
    if (!owned ||
        (atomic_load(&input->state) < 2 * REFERENCE && atomic_load(&holder->state) < 2 * REFERENCE))
        return;
    pthread_mutex_lock(&readers_lock);
    *reader = (struct reader){holder, stage, &async__self, async__self.call, NULL, readers};
    readers = reader;
    atomic_fetch_or(&holder->state, BEING_READ);
    pthread_mutex_unlock(&readers_lock);
}

void async__reader_end(struct reader *reader)
{
    if (!reader->holder || future_inherited(reader->stage))
        return;
    pthread_mutex_lock(&readers_lock);
    struct reader **place = &readers;
    while (*place && *place != reader)
        place = &(*place)->next;
    *place = reader->next;
    pthread_mutex_unlock(&readers_lock);
    if (reader->done && future_claim(&reader->done->future, STARTED))
        async__settle(&reader->done->future, OWN_VALUE);
}

/* A stage may take its own input, as an argument or in its body. */
static bool is_taker(const struct reader *reader)
{
    const struct call *call = async__self.call;
    return reader->thread == &async__self &&
           (call == reader->outer || (call && call->future == reader->stage));
}

/* Needs the lock. */
static struct reader *reader_of(const async_future *holder)
{
    struct reader *reader = readers;
    while (reader && (reader->holder != holder || is_taker(reader)))
        reader = reader->next;
    return reader;
}

async_future *async__reader_done(async_future *future)
{
    struct promise *fresh = async__promise_new(ASYNC__TYPE(void));
    if (!fresh)
        return async__future_out_of_memory("async_take");
    pthread_mutex_lock(&readers_lock);
    struct reader *reader = reader_of(future_holder(future));
    if (reader && !reader->done) {
        fresh->behind = future_retain(reader->stage);
        reader->done = (struct promise *)future_retain(&fresh->future);
    }
    async_future *done = reader ? future_retain(&reader->done->future) : NULL;
    pthread_mutex_unlock(&readers_lock);
    future_release(&fresh->future);
    return done ? done : async_future_completed(NULL, ASYNC__TYPE(void));
}

static int take(async_future *holder)
{
    uint64_t state = future_advance(holder, TAKEN | BEING_READ, TAKEN, 0);
    bool being_read = false;
    if ((state & (TAKEN | BEING_READ)) == BEING_READ) {
        pthread_mutex_lock(&readers_lock);
        being_read = reader_of(holder);
        state = being_read ? state : atomic_fetch_or(&holder->state, TAKEN);
        pthread_mutex_unlock(&readers_lock);
    }
    return being_read ? VALUE_BEING_READ : state & TAKEN ? ASYNC_ETAKEN : 0;
}

static void forget_readers(void)
{
    pthread_mutex_init(&readers_lock, NULL);
    readers = NULL;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_readers);
}

int async__value_read(async_future *future, void *out, size_t size, enum reading reading)
{
    async_future *holder = future_holder(future);
    const struct async_slot *result = &holder->function->result;
    if (result->carry == ASYNC_CARRY_SHARED) {
        if (reading != READ_LEND)
            result->retain(future_frame(holder));
    } else if (result->carry == ASYNC_CARRY_BORROW || result->carry == ASYNC_CARRY_STATIC) {
        if (reading == READ_OWN)
            return ASYNC_EINVAL;
    } else if (result->carry != ASYNC_CARRY_VALUE || reading == READ_OWN) {
        int code = reading != READ_LEND                  ? take(holder)
                   : atomic_load(&holder->state) & TAKEN ? ASYNC_ETAKEN
                                                         : 0;
        if (code)
            return code;
    }
    value_copy(out, future_frame(holder), size);
    return 0;
}
