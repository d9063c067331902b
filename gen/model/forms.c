#include "model/forms.h"

const char *form_suffix(enum form form)
{
    static const char *const suffixes[] = {
        [FORM_THEN_RUN] = "then_run", [FORM_THEN] = "then", [FORM_THEN_BOTH] = "then_both",
        [FORM_EVERY] = "every",       [FORM_FIRE] = "fire", [FORM_FORK] = "fork",
    };
    return suffixes[form];
}

size_t form_fed(enum form form)
{
    return form == FORM_THEN_BOTH ? 2 : form == FORM_THEN;
}

static const char *feeding_obstacle(const struct function *function, size_t fed)
{
    if (function->parameter_count < fed)
        return format("%s has too few parameters to take %s; %s_then_run ignores the value",
                      function->name, fed == 1 ? "a value" : "two values", function->stub_name);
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
        enum carry carry = slot->carry;
        if (carry == CARRY_OWN || carry == CARRY_FUTURE)
            return format("the first run would use up %s, which it owns",
                          slot_title(function, slot));
    }
    return NULL;
}

static const char *forking_obstacle(const struct function *function)
{
    const struct slot *key = function_key(function);
    if (key)
        return format("a fork would not wait its turn for the key, %s; use %s_async",
                      slot_title(function, key), function->stub_name);
    for (size_t i = 0; i <= function->parameter_count; i++) {
        bool is_result = i == function->parameter_count;
        const struct slot *slot = is_result ? &function->result : &function->parameters[i];
        enum carry carry = slot->carry;
        if (is_result && carry == CARRY_FUTURE)
            return format("%s returns a future; use %s_async", function->name, function->stub_name);
        if (carry == CARRY_STRING || carry == CARRY_COPY || carry == CARRY_SHARED ||
            carry == CARRY_CLONE)
            return format("a fork cannot copy or retain %s; mark it ASYNC_BORROW, or use %s_async",
                          slot_title(function, slot), function->stub_name);
    }
    return NULL;
}

static const char *firing_obstacle(const struct function *function)
{
    const struct slot *borrowed = function_borrowed(function);
    if (!borrowed)
        return NULL;
    return format("nothing would say when the loan of %s ends; wait for %s_async",
                  slot_title(function, borrowed), function->stub_name);
}

const char *form_obstacle(const struct function *function, enum form form)
{
    if (form == FORM_EVERY)
        return repeating_obstacle(function);
    if (form == FORM_FIRE)
        return firing_obstacle(function);
    if (form == FORM_FORK)
        return forking_obstacle(function);
    return feeding_obstacle(function, form_fed(form));
}

struct list stub_suffixes(const struct function *function)
{
    static const char *const always[] = {"async", "fire",      "direct",   "after",
                                         "every", "then_both", "then_run", "then"};
    static const char *const forking[] = {"fork", "join", "frame"};
    struct list suffixes = {0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        list_add(&suffixes, (void *)always[i]);
    for (size_t i = 0; function->is_fork_join && i < COUNT_OF(forking); i++)
        list_add(&suffixes, (void *)forking[i]);
    return suffixes;
}
