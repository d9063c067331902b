#include "policy/roles.h"

#include "policy/rules.h"

/* The input that a stage's parameter is to be fed from, or NULL. */
static async_future *input_for(async_future *task, const struct async_slot *slot)
{
    size_t index = (size_t)(slot - task->function->parameters);
    return index < future_fed(task) ? ((struct node *)task)->links[index].input : NULL;
}

union argument {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    const char *text;
};

/* It is 0 if its input's value has been taken. The stage will then fail when it is fed. */
static union argument read_argument(async_future *task, const struct async_slot *slot)
{
    union argument argument = {.u64 = 0};
    async_future *input = input_for(task, slot);
    if (!input)
        value_copy(&argument, (char *)future_frame(task) + slot->offset, slot->size);
    else if (async__value_read(input, &argument, slot->size, READ_LEND) != 0)
        argument.u64 = 0;
    return argument;
}

/* Equal numbers give equal results, whatever their types. */
static int64_t widen(union argument argument, const struct async_slot *slot)
{
    switch (slot->size) {
    case sizeof(uint8_t):
        return slot->is_signed && argument.u8 > INT8_MAX ? argument.u8 - 256 : argument.u8;
    case sizeof(uint16_t):
        return slot->is_signed ? (int16_t)argument.u16 : (int64_t)argument.u16;
    case sizeof(uint32_t):
        return slot->is_signed ? (int32_t)argument.u32 : (int64_t)argument.u32;
    default:
        return (int64_t)argument.u64;
    }
}

struct call_key async__key_reading_begin(struct key_reading *reading, async_future *task)
{
    const struct async_slot *slot = rules_of(task->function)->key;
    bool is_string = slot->role == ASYNC_ROLE_STRING_KEY;
    reading->input = is_string ? input_for(task, slot) : NULL;
    if (reading->input) {
        reading->task = future_retain(task);
        async__reader_begin(&reading->reader, task, future_retain(reading->input));
    }
    union argument argument = read_argument(task, slot);
    if (is_string)
        return argument.text ? (struct call_key){slot->role, argument.text, strlen(argument.text)}
                             : (struct call_key){ASYNC_ROLE_NONE, "", 0};
    reading->number = widen(argument, slot);
    return (struct call_key){slot->role, &reading->number, sizeof reading->number};
}

void async__key_reading_end(struct key_reading *reading)
{
    if (reading->input) {
        async__reader_end(&reading->reader);
        future_release(reading->input);
        future_drop_reference(reading->task);
    }
}

int64_t async__read_priority(async_future *task)
{
    const struct async_slot *slot = rules_of(task->function)->priority;
    int64_t priority = widen(read_argument(task, slot), slot);
    return priority < 0 && !slot->is_signed ? INT64_MAX : priority;
}
