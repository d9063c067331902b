#include "model/names.h"

#include <string.h>

const char *const local_names[LOCAL_KINDS] = {
    [LOCAL_CALL] = "call",         [LOCAL_FRAME] = "frame",   [LOCAL_RESULT] = "result",
    [LOCAL_INPUT] = "input",       [LOCAL_INPUT2] = "input2", [LOCAL_DELAY] = "delay",
    [LOCAL_SCHEDULE] = "schedule",
};

static bool is_keyword(const char *name)
{
    /* Those of C++ and of later C that C11 allows as names. */
    static const char keywords[] =
        " alignas alignof and asm bitand bitor catch class compl concept constexpr decltype delete"
        " explicit export friend mutable namespace new noexcept not nullptr operator or private"
        " protected public requires template this throw try typeid typename typeof using virtual"
        " xor ";
    return strstr(keywords, format(" %s ", name)) != NULL;
}

static void name_locals(struct header *header)
{
    for (size_t i = 0; i < LOCAL_KINDS; i++) {
        const char *name = local_names[i];
        /* Tags count too, because a macro's parameter would replace one. */
        while (table_get(&header->names, name) ||
               table_get(&header->names, format("struct %s", name)))
            name = format("%s_", name);
        header->locals[i] = name;
    }
}

static bool is_taken(const struct header *header, const struct table *used, const char *name)
{
    for (size_t i = 0; i < LOCAL_KINDS; i++)
        if (strcmp(name, header->locals[i]) == 0)
            return true;
    return table_get(used, name) || table_get(&header->names, name) || is_keyword(name);
}

static struct slot *find_parameter(struct function *function, const char *name, size_t length)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        struct slot *slot = &function->parameters[i];
        if (strlen(slot->name) == length && strncmp(slot->name, name, length) == 0)
            return slot;
    }
    return NULL;
}

/* Whether the word after this token is a member or a tag. */
static bool hides_next_word(const char *token, size_t length)
{
    static const char *const tokens[] = {".", "->", "struct", "union", "enum"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        if (strlen(tokens[i]) == length && strncmp(tokens[i], token, length) == 0)
            return true;
    return false;
}

const char *rename_parameters(struct function *function, const struct slot *user,
                              const char *expression, const char *prefix)
{
    struct text text = {0};
    bool hidden = false;
    for (const char *at = expression; *at;) {
        size_t length = word_length(at);
        struct slot *named = length && !hidden ? find_parameter(function, at, length) : NULL;
        if (!length)
            length = strncmp(at, "->", 2) == 0 ? 2 : 1;
        if (named) {
            text_format(&text, "%s%s", prefix, named->variable);
            named->sizes_another |= user != named && user != &function->result;
        } else {
            text_add(&text, at, length);
        }
        if (*at != ' ')
            hidden = hides_next_word(at, length);
        at += length;
    }
    return text_string(&text);
}

bool expression_uses(const char *expression, const char *name)
{
    struct slot parameter = {.name = name, .variable = name};
    struct function function = {.parameters = &parameter, .parameter_count = 1};
    rename_parameters(&function, NULL, expression, "");
    return parameter.sizes_another;
}

static const char *rename_bounds(struct function *function, const struct slot *user,
                                 const char *declarator)
{
    struct text text = {0};
    for (const char *at = declarator; *at;) {
        const char *end = *at == '[' ? skip_brackets(at) : NULL;
        if (end) {
            const char *bound = copy_text(at, (size_t)(end - at));
            text_put(&text, rename_parameters(function, user, bound, ""));
            at = end;
        } else {
            text_add(&text, at++, 1);
        }
    }
    return text_string(&text);
}

static void name_parameters(const struct header *header, struct function *function)
{
    struct table used = {0};
    function->result.variable = header->locals[LOCAL_RESULT];
    for (size_t i = 0; i < function->parameter_count; i++) {
        struct slot *slot = &function->parameters[i];
        slot->variable = *slot->name ? slot->name : format("arg%zu", i + 1);
        while (is_taken(header, &used, slot->variable))
            slot->variable = format("%s_", slot->variable);
        table_put(&used, slot->variable, slot);
    }
    for (size_t i = 0; i < function->parameter_count; i++) {
        struct slot *slot = &function->parameters[i];
        struct type *type = &slot->type;
        type->spelling.after = rename_bounds(function, slot, type->spelling.after);
        /*
         * Only the proxy uses the declared form, and it gets every parameter. So pass the result as
         * the user, which leaves `sizes_another` unset.
         */
        type->declared.after = rename_bounds(function, &function->result, type->declared.after);
    }
}

void name_variables(struct header *header)
{
    name_locals(header);
    for (size_t i = 0; i < header->functions.count; i++)
        name_parameters(header, header->functions.items[i]);
}

struct spelling slot_stored_type(const struct slot *slot)
{
    return slot->type.is_variably_modified ? (struct spelling){"void *", ""} : slot->type.spelling;
}

const char *handler_call(const struct slot *slot, struct handler handler, const char *address)
{
    if (slot->type.writable)
        return format("%s((%s)*%s)", handler.name, slot->type.writable, address);
    return format("%s(%s%s)", handler.name, handler.takes_address ? "" : "*", address);
}
