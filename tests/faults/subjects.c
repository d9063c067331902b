#include "subjects.impl.h"

#include "require.h"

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
