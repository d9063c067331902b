#include "model/forms.h"

static const char *feeding_obstacle(const struct function *function, size_t fed)
{
    if (function->parameter_count < fed)
        return format("%s has too few parameters to take %s; %s_then_run ignores the value",
                      function->name, fed == 1 ? "a value" : "two values", function->name);
    for (size_t i = 0; i < fed; i++) {
        const struct slot *slot = &function->parameters[i];
        if (slot->sizes_another)
            return format("%s sizes another parameter, so it must be known at the call",
                          slot_title(function, slot));
        if (slot->type.is_variably_modified)
            return format("%s has a variable length", slot_title(function, slot));
    }
    return NULL;
}

static const char *repeating_obstacle(const struct function *function)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct slot *slot = &function->parameters[i];
        enum carry carry = slot_carry(function, slot);
        if (carry == CARRY_OWN || carry == CARRY_FUTURE)
            return format("the first run would use up %s, which it owns",
                          slot_title(function, slot));
    }
    return NULL;
}

static const char *forking_obstacle(const struct function *function)
{
    for (size_t i = 0; i <= function->parameter_count; i++) {
        bool is_result = i == function->parameter_count;
        const struct slot *slot = is_result ? &function->result : &function->parameters[i];
        enum carry carry = slot_carry(function, slot);
        if (is_result && carry == CARRY_FUTURE)
            return format("%s returns a future; use %s_async", function->name, function->name);
        if (carry == CARRY_STRING || carry == CARRY_COPY || carry == CARRY_SHARED)
            return format("a fork cannot copy or retain %s; mark it ASYNC_BORROW, or use %s_async",
                          slot_title(function, slot), function->name);
    }
    return NULL;
}

const char *form_obstacle(const struct function *function, enum form form)
{
    if (form == FORM_EVERY)
        return repeating_obstacle(function);
    if (form == FORM_FORK)
        return forking_obstacle(function);
    return feeding_obstacle(function, form == FORM_THEN ? 1 : 2);
}

struct list generated_names(const struct function *function)
{
    static const char *const suffixes[] = {"async",    "direct", "then", "then_both",
                                           "then_run", "after",  "every"};
    struct list names = {0};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        list_add(&names, format("%s_%s", function->name, suffixes[i]));
    if (function->is_fork_join) {
        list_add(&names, format("%s_fork", function->name));
        list_add(&names, format("%s_join", function->name));
        list_add(&names, format("struct %s_frame", function->name));
    }
    return names;
}
