#include "codec/tree.h"

#include "codec/integer.h"
#include "codec/screen.h"
#include "codec/text.h"

#include <stdlib.h>

const char *async__entry_name(const struct lh_entry *entry)
{
    const char *key = lh_entry_k(entry), *colon = strchr(key, ':');
    return colon ? colon + 1 : key;
}

/* Counts what `struct screened` does. */
static size_t content_of(json_object *value)
{
    size_t content = 1;
    switch (json_object_get_type(value)) {
    case json_type_string:
        return content + (size_t)json_object_get_string_len(value);
    case json_type_array:
        for (size_t i = json_object_array_length(value); i--;)
            content += content_of(json_object_array_get_idx(value, i));
        return content;
    case json_type_object:
        FOR_EACH_ENTRY(entry, value)
        content += strlen(async__entry_name(entry)) + content_of(lh_entry_v(entry));
        return content;
    default:
        return content;
    }
}

/*
 * The text is known to be valid, so only memory can be lacking. json-c 0.16 may then drop a member
 * or part of a string and still report success, which is why the tree is counted.
 */
static bool build(const struct screened *screened, json_object **tree)
{
    json_tokener *tokener = json_tokener_new_ex(screened->depth + 1);
    if (!tokener)
        return false;
    *tree = json_tokener_parse_ex(tokener, screened->copy.text, (int)screened->copy.length);
    bool is_whole = json_tokener_get_error(tokener) == json_tokener_success &&
                    json_tokener_get_parse_end(tokener) + 1 >= screened->copy.length &&
                    content_of(*tree) == screened->content;
    json_tokener_free(tokener);
    if (!is_whole)
        json_object_put(*tree);
    return is_whole;
}

int async__tree_parse(const char *json, size_t length, json_object **tree,
                      struct async_reason *reason)
{
    struct screened screened;
    int error = async__screen(json, length, &screened, reason);
    if (!error && !build(&screened, tree))
        error = NO_MEMORY(reason);
    free(screened.copy.text);
    return error;
}

void async__token_of(json_object *value, struct token *token)
{
    enum json_type type = json_object_get_type(value);
    *token = (struct token){0};
    if (type == json_type_string) {
        token->text = json_object_get_string(value);
        token->length = (size_t)json_object_get_string_len(value);
    } else if (type == json_type_int) {
        struct integer integer = integer_of((uint64_t)json_object_get_int64(value), true);
        struct buffer out = {.text = token->digits, .room = sizeof token->digits};
        buffer_add_text(&out, integer.is_negative ? "-" : "");
        async__buffer_add_decimal(&out, integer.magnitude);
        token->text = token->digits;
        token->length = out.length;
    } else if (type == json_type_double) {
        /* json_object_new_double_s, which the parser calls, keeps the text as the user data. */
        token->text = json_object_get_userdata(value);
        const char *suffix = strstr(token->text, SCREEN_SUFFIX);
        token->length = strlen(token->text);
        if (suffix && strcmp(suffix, SCREEN_SUFFIX) == 0)
            token->length = (size_t)(suffix - token->text);
    }
}

int async__wrong_type(struct async_reason *reason, const struct place *place, const char *wanted,
                      json_object *value)
{
    enum json_type type = json_object_get_type(value);
    struct token token;
    async__token_of(value, &token);
    if (token.text) {
        const char *quote = type == json_type_string ? "\"" : "";
        return MISMATCH(reason, place, "expected %s, but found %s%s%s", wanted, quote,
                        async__excerpt(token.text, token.length).text, quote);
    }
    return MISMATCH(reason, place, "expected %s, but found %s", wanted,
                    type == json_type_object         ? "an object"
                    : type == json_type_array        ? "an array"
                    : type == json_type_null         ? "null"
                    : json_object_get_boolean(value) ? "true"
                                                     : "false");
}
