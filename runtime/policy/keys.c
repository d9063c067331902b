#include "policy/keys.h"

#include "future/value.h"
#include "os/fork.h"
#include "os/native.h"

#include <stdlib.h>

enum {
    SHARDS = 64,
    FEWEST_BUCKETS = 4
};

struct lane {
    struct lane *next; /* in its bucket */
    struct turn *first, *last;
    const async_executor *executor;
    uint64_t hash;
    size_t size;
    uint8_t role, source;
    char bytes[];
};

static struct shard {
    alignas(CACHE_LINE) atomic_bool locked;
    size_t count, bucket_count; /* the latter is 0 while `few` are in use */
    struct lane **buckets, *few[FEWEST_BUCKETS];
} shards[SHARDS];

/* Keys often come from a service's clients, who must not be able to choose ones that collide. */
static uint64_t seed;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32 ^ seed) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(struct call_key key)
{
    uint64_t hash = seed + key.size;
    for (size_t done = 0; done < key.size; done += sizeof hash) {
        uint64_t word = 0;
        value_copy(&word, (const char *)key.bytes + done,
                   key.size - done < sizeof word ? key.size - done : sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

static struct shard *lock_shard(uint64_t hash)
{
    struct shard *shard = &shards[hash % SHARDS];
    spin_lock(&shard->locked);
    return shard;
}

static size_t bucket_count(const struct shard *shard)
{
    return shard->bucket_count ? shard->bucket_count : FEWEST_BUCKETS;
}

static struct lane **buckets_of(struct shard *shard)
{
    return shard->bucket_count ? shard->buckets : shard->few;
}

static struct lane **bucket_for(struct shard *shard, uint64_t hash)
{
    return &buckets_of(shard)[hash / SHARDS & (bucket_count(shard) - 1)];
}

static void add_to_bucket(struct shard *shard, struct lane *lane)
{
    struct lane **bucket = bucket_for(shard, lane->hash);
    lane->next = *bucket;
    *bucket = lane;
}

/* With no memory, the buckets stay as they are. */
static OUT_OF_LINE void resize(struct shard *shard, size_t count)
{
    struct lane **buckets = count > FEWEST_BUCKETS ? calloc(count, sizeof(struct lane *)) : NULL;
    if (!buckets && count > FEWEST_BUCKETS)
        return;
    struct lane **old = buckets_of(shard);
    size_t old_count = bucket_count(shard);
    shard->buckets = buckets;
    shard->bucket_count = buckets ? count : 0;
    for (size_t i = 0; i < old_count; i++) {
        for (struct lane *lane; (lane = old[i]);) {
            old[i] = lane->next;
            add_to_bucket(shard, lane);
        }
    }
    if (old != shard->few)
        free(old);
}

static struct lane *find(struct shard *shard, uint64_t hash, const async_executor *executor,
                         struct call_key key)
{
    struct lane *lane = *bucket_for(shard, hash);
    while (lane && !(lane->hash == hash && lane->executor == executor && lane->role == key.role &&
                     lane->size == key.size && memcmp(lane->bytes, key.bytes, key.size) == 0))
        lane = lane->next;
    return lane;
}

static struct lane *add_lane(struct shard *shard, uint64_t hash, const async_executor *executor,
                             struct call_key key)
{
    struct block block = block_take(sizeof(struct lane) + key.size, alignof(struct lane));
    struct lane *lane = block.memory;
    if (!lane)
        return NULL;
    *lane = (struct lane){.executor = executor,
                          .hash = hash,
                          .size = key.size,
                          .role = (uint8_t)key.role,
                          .source = block.source};
    value_copy(lane->bytes, key.bytes, key.size);
    if (++shard->count > bucket_count(shard))
        resize(shard, 4 * bucket_count(shard));
    add_to_bucket(shard, lane);
    return lane;
}

static void remove_lane(struct shard *shard, const struct lane *lane)
{
    struct lane **place = bucket_for(shard, lane->hash);
    while (*place != lane)
        place = &(*place)->next;
    *place = lane->next;
    if (--shard->count < shard->bucket_count / 16)
        resize(shard, shard->bucket_count / 4);
}

static async_future *task_with(const struct turn *turn)
{
    return task_of((const void *)((const char *)turn + size_of_policy_parts(1U << PART_KEY)));
}

enum passage async__key_enter(struct governed *governed, struct call_key key, bool may_wait)
{
    const async_executor *executor = task_of(governed)->executor;
    struct turn *turn = policy_part(governed, PART_KEY);
    uint64_t hash = hash_of(key);
    struct shard *shard = lock_shard(hash);
    struct lane *lane = find(shard, hash, executor, key);
    enum passage passage = !lane ? PASSED : may_wait ? JOINED_LINE : NEEDS_ROOM;
    if (!lane && !(lane = add_lane(shard, hash, executor, key)))
        passage = NEEDS_MEMORY;
    if (passage == PASSED || passage == JOINED_LINE) {
        *turn = (struct turn){.lane = lane, .previous = lane->last};
        *(lane->last ? &lane->last->next : &lane->first) = turn;
        lane->last = turn;
    }
    spin_unlock(&shard->locked);
    return passage;
}

/* The calls in a long line have left the cache by the time that their turn comes. */
static void prefetch_call(struct turn *turn)
{
    prefetch_to_write((char *)turn - sizeof(struct node));
    prefetch_to_write(turn);
    prefetch_to_write((char *)turn + CACHE_LINE);
}

void async__key_leave(struct governed *governed, struct departure *departure)
{
    const struct turn *turn = policy_part(governed, PART_KEY);
    struct lane *lane = turn->lane;
    struct shard *shard = lock_shard(lane->hash);
    if (turn->next && turn->next->next)
        prefetch_call(turn->next->next);
    *(turn->previous ? &turn->previous->next : &lane->first) = turn->next;
    *(turn->next ? &turn->next->previous : &lane->last) = turn->previous;
    bool is_idle = !lane->first;
    if (is_idle)
        remove_lane(shard, lane);
    else if (turn->previous)
        departure->has_duty = true;
    else
        release_from_line(departure, task_with(lane->first), 0);
    spin_unlock(&shard->locked);
    departure->left_vacancy |= is_idle;
    if (is_idle)
        block_give((struct block){lane, lane->source});
}

async_future *async__key_holder(struct governed *governed, size_t index, bool *only)
{
    const struct turn *turn = policy_part(governed, PART_KEY);
    struct shard *shard = lock_shard(turn->lane->hash);
    *only = turn->previous != NULL;
    async_future *holder = *only && !index ? future_retain(task_with(turn->lane->first)) : NULL;
    spin_unlock(&shard->locked);
    return holder;
}

async_future *async__key_oldest_waiting(const async_executor *executor, struct call_key key)
{
    uint64_t hash = hash_of(key);
    struct shard *shard = lock_shard(hash);
    const struct lane *lane = find(shard, hash, executor, key);
    const struct turn *turn = lane ? lane->first->next : NULL;
    while (turn && atomic_load(&task_with(turn)->state) & CLAIMED)
        turn = turn->next;
    async_future *oldest = turn ? future_retain(task_with(turn)) : NULL;
    spin_unlock(&shard->locked);
    return oldest;
}

void async__keys_visit(held_visitor *visit, void *context)
{
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        spin_lock(&shard->locked);
        for (size_t i = 0; i < bucket_count(shard); i++)
            for (const struct lane *lane = buckets_of(shard)[i]; lane; lane = lane->next)
                for (const struct turn *turn = lane->first->next; turn; turn = turn->next)
                    visit(task_with(turn), PART_KEY, context);
        spin_unlock(&shard->locked);
    }
}

static void forget_keys(void)
{
    memset(shards, 0, sizeof shards);
}

__attribute__((constructor(101))) static void set_up(void)
{
    uint64_t random[2];
    async__process_secret(random);
    seed = mix(mix(0, random[0]), random[1]);
    async__forget_in_child(forget_keys);
}
