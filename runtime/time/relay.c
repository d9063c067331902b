#include "time/relay.h"

#include "future/firing.h"
#include "submit/trampoline.h"
#include "time/timer.h"

#define WATCH_INTERVAL (10 * MILLISECOND)
enum {
    MOST_THREADS = 4096
};

async_executor *async__relays[RELAYS];

/* Runs while stages are queued, and adds threads if those that it has are blocked or slow. */
static struct {
    _Atomic unsigned owner; /* 0, or 1 more than the generation in which it was started */
    struct timer timer;
    uint64_t head; /* of the queue when the timer was armed */
} watch;

static void set_threads(size_t threads)
{
    async_executor *relay = async__relays[RELAY_STAGES];
    struct async_config config = async_executor_config(relay);
    unsigned wanted = threads < MOST_THREADS ? (unsigned)threads : MOST_THREADS;
    if (config.max_pool_size == wanted)
        return;
    config.max_pool_size = wanted;
    async__executor_configure(relay, &config);
}

/* With no timer, nothing could add threads later. */
static void abandon_watch(struct timer *timer, int code)
{
    (void)timer;
    (void)code;
    set_threads(MOST_THREADS);
    atomic_store(&watch.owner, 0);
}

static void review_queue(struct timer *timer);

static void watch_if_queued(void)
{
    static const struct timer_kind kind = {
        .expire = review_queue, .revoke = abandon_watch, .ignores_test_clock = true};
    struct queue *queue = &async__relays[RELAY_STAGES]->queue;
    unsigned owner = async__generation + 1U;
    if (!async__queue_length(queue) || atomic_exchange(&watch.owner, owner) == owner)
        return;
    watch.head = fifo_head(&queue->fifo);
    watch.timer = (struct timer){.kind = &kind, .deadline = clock_after(WATCH_INTERVAL)};
    int code = async__timer_arm(&watch.timer);
    if (code)
        abandon_watch(&watch.timer, code);
}

static void review_queue(struct timer *timer)
{
    (void)timer;
    async_executor *relay = async__relays[RELAY_STAGES];
    pthread_mutex_lock(&relay->lock);
    size_t alive = relay->threads.alive;
    pthread_mutex_unlock(&relay->lock);
    if (!async__queue_length(&relay->queue))
        set_threads(RELAY_USUAL_THREADS);
    else if (fifo_head(&relay->queue.fifo) - watch.head < RELAY_USUAL_THREADS)
        set_threads(alive + RELAY_USUAL_THREADS);
    atomic_store(&watch.owner, 0);
    watch_if_queued();
}

void async__relay(enum relay relay, void (*action)(void *subject), void *subject)
{
    bool outer = async__self.relaying;
    async__self.relaying = true;
    async__trampoline_send(async__relays[relay], (struct trampoline){subject, action, action});
    if (relay == RELAY_STAGES)
        watch_if_queued();
    async__self.relaying = outer;
}

static void fire_stages(void *first)
{
    struct firing firing = {.first = first, .last = first};
    while (firing.last->next)
        firing.last = firing.last->next;
    async__firing_run(&firing);
}

/* As opposed to a combinator, or a call that is only waiting for the future that it returned. */
static bool is_stage(const struct link *link)
{
    const async_future *owner = &link->owner->future;
    return body_of(owner->function) && !(atomic_load(&owner->state) & CLAIMED);
}

void async__relay_stages_of(void (*action)(void *subject), void *subject)
{
    struct firing due = {0}, stages = {0};
    async__firing_begin(&due);
    action(subject);
    /* The stages of one future go together, to keep their order. */
    while (due.first || stages.first) {
        if (stages.first && (!due.first || due.first->input != stages.first->input)) {
            struct link *first = stages.first;
            stages.first = NULL;
            async__relay(RELAY_STAGES, fire_stages, first);
            continue;
        }
        struct link *link = firing_take(&due);
        if (is_stage(link))
            async__firing_add(&stages, link);
        else
            link->owner->kind->fire(link);
    }
    async__firing_end(&due);
}

void async__relay_links_of(void (*action)(void *subject), void *subject)
{
    struct firing due = {0};
    async__firing_begin(&due);
    action(subject);
    async__firing_end(&due);
    if (due.first)
        async__relay(RELAY_STAGES, fire_stages, due.first);
}

static void release_failure(void *failure)
{
    async__failure_release(failure);
}

void async__relay_failure(struct failure *failure)
{
    async__relay(RELAY_STAGES, release_failure, failure);
}
