/* What a call's arguments say about the call: its key, its priority and its result's count. */
#include "codec/format.h"
#include "codec/integer.h"
#include "codec/text.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_PLAIN_KEY = CODEC_KEY_SIZE - sizeof "s:"
};

size_t async__result_count(const struct async_function *function, const void *frame)
{
    const struct async_schema *result = function->signature->result;
    return result ? count_of(result, frame) : 1;
}

static const struct async_slot *find_role(const struct async_function *function, bool is_priority)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        enum async_role role = function->parameters[i].role;
        if (role != ASYNC_ROLE_NONE && (role == ASYNC_ROLE_PRIORITY) == is_priority)
            return &function->parameters[i];
    }
    return NULL;
}

static int64_t load_number(const struct async_slot *slot, const void *frame)
{
    return (int64_t)async__integer_load((const char *)frame + slot->offset, slot->size,
                                        slot->is_signed);
}

/* 128-bit FNV-1a, whose prime is 2^88 + 0x13b. */
static void write_hashed_key(const char *text, char key[CODEC_KEY_SIZE])
{
    uint64_t high = UINT64_C(0x6c62272e07bb0142), low = UINT64_C(0x62b821756295c58d);
    for (; *text; text++) {
        low ^= (unsigned char)*text;
        uint64_t carry = ((low >> 32) * 0x13b + ((low & UINT32_MAX) * 0x13b >> 32)) >> 32;
        high = high * 0x13b + carry + (low << 24);
        low *= 0x13b;
    }
    (void)snprintf(key, CODEC_KEY_SIZE, "h:%016" PRIx64 "%016" PRIx64, high, low);
}

static void write_string_key(const char *text, char key[CODEC_KEY_SIZE])
{
    size_t length = text ? strnlen(text, LONGEST_PLAIN_KEY + 1) : 0;
    if (!text)
        (void)snprintf(key, CODEC_KEY_SIZE, "null");
    else if (length <= LONGEST_PLAIN_KEY && async__is_printable(text, length))
        (void)snprintf(key, CODEC_KEY_SIZE, "s:%s", text);
    else
        write_hashed_key(text, key);
}

bool async__stored_key(const struct async_function *function, const void *frame,
                       char key[CODEC_KEY_SIZE])
{
    const struct async_slot *slot = find_role(function, false);
    if (!slot)
        return false;
    if (slot->role == ASYNC_ROLE_STRING_KEY)
        write_string_key(load_pointer((const char *)frame + slot->offset), key);
    else
        (void)snprintf(key, CODEC_KEY_SIZE, "%c:%" PRId64,
                       slot->role == ASYNC_ROLE_NUMBER_KEY ? 'n' : 'p', load_number(slot, frame));
    return true;
}

int64_t async__stored_priority(const struct async_function *function, const void *frame)
{
    const struct async_slot *slot = find_role(function, true);
    if (!slot)
        return 0;
    int64_t priority = load_number(slot, frame);
    return priority < 0 && !slot->is_signed ? INT64_MAX : priority;
}
