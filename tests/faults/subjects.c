#include "subjects.impl.h"

#include "require.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

static struct token {
    atomic_long references;
} tokens;
static atomic_size_t fire_count;

struct token *token_new(void)
{
    tokens.references++;
    return &tokens;
}

void token_retain(struct token *token)
{
    REQUIRE(token->references++ > 0);
}

void token_release(void *token)
{
    REQUIRE(token == &tokens && tokens.references-- > 0);
}

long tokens_alive(void)
{
    return tokens.references;
}

int twice(int value)
{
    return 2 * value;
}

int add(int first, int second)
{
    return first + second;
}

ASYNC_FUTURE(int) twice_later(int value)
{
    return twice_async(value);
}

size_t measure(const char *text)
{
    return strlen(text);
}

const char *echo(const char *text)
{
    return text;
}

const struct aligned *echo_aligned(const struct aligned *one)
{
    return one;
}

int fail_with(int code, const char *message)
{
    async_fail(code, "%s", message);
    return 0;
}

struct token *make(void)
{
    return token_new();
}

int consume(struct token *token)
{
    token_release(token);
    return 1;
}

int share(struct token *token)
{
    return token->references > 0;
}

void fire(struct token *token)
{
    token_release(token);
    fire_count++;
}

size_t fired(void)
{
    return fire_count;
}

int fibonacci(int n)
{
    if (n < 2)
        return n;
    struct fibonacci_frame frame;
    fibonacci_fork(&frame, n - 1);
    if (n % 4 == 0)
        sleep_micros(50); /* gives thieves a chance */
    int second = fibonacci_direct(n - 2);
    return fibonacci_join(&frame) + second;
}

int keyed(const char *key, struct gate *gate)
{
    (void)key;
    gate_pass(gate);
    return 42;
}

ASYNC_FUTURE(int) keyed_cycle(int key, int depth)
{
    return depth ? keyed_cycle_async(key, depth - 1) : async_completed(int, 42);
}

int numbered(size_t key)
{
    (void)key;
    return 42;
}

int ranked(int priority)
{
    (void)priority;
    return 42;
}

int flaky(int key, struct token *token)
{
    (void)key;
    REQUIRE(token->references > 0);
    if (async_attempt() < 3)
        async_fail(EDOM, "on purpose");
    return 42;
}

int always_fails(void)
{
    async_fail(EDOM, "on purpose");
    return 0;
}

int overdue(struct token *token)
{
    REQUIRE(token->references > 0);
    REQUIRE(async_sleep(async_seconds(3600)) == ASYNC_ECANCELLED);
    return 0;
}

ASYNC_FUTURE(int) overdue_later(struct token *token)
{
    return consume_after(async_seconds(3600), token);
}

int limited(struct gate *gate)
{
    gate_pass(gate);
    return 42;
}

int paced(void)
{
    return 42;
}

int hourly(void)
{
    return 42;
}

void nightly(void)
{
    fire_count++;
}

void give_answer(int *result, void *unused)
{
    (void)unused;
    *result = 42;
}

void pass_gate(int *result, void *gate)
{
    gate_pass(gate);
    *result = 42;
}

void add_one(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = *value + 1;
}
