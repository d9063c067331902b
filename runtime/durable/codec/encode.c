/*
 * Writes values as JSON. It keeps count of everything that the decoder limits, so that what is
 * accepted here can be read back.
 */
#include "codec/base64.h"
#include "codec/format.h"
#include "codec/place.h"
#include "codec/real.h"
#include "codec/text.h"

#include <stdio.h>
#include <stdlib.h>

struct encoder {
    struct buffer out;
    size_t values, memory, depth;
    const size_t *result_count; /* NULL for arguments */
    struct async_reason *reason;
};

#define INVALID(encoder, place, ...) \
    (async__explain_at((encoder)->reason, place, __VA_ARGS__), ASYNC_EINVAL)

static int write_value(struct encoder *encoder, const struct place *place,
                       const struct async_schema *schema, const char *object);

/* Counts one JSON value that has been written, and checks the limits. */
static int count_value(struct encoder *encoder, const struct place *place, size_t weight)
{
    if (encoder->out.state == BUFFER_NO_MEMORY)
        return NO_MEMORY(encoder->reason);
    if (encoder->out.state == BUFFER_TOO_LONG)
        return INVALID(encoder, place, FORMAT_TOO_LONG, CODEC_MAX_TEXT);
    if ((encoder->values += weight) > FORMAT_MAX_VALUES)
        return INVALID(encoder, place, FORMAT_TOO_MANY, FORMAT_MAX_VALUES, FORMAT_OBJECT_WEIGHT);
    return 0;
}

static int open_bracket(struct encoder *encoder, const struct place *place, char bracket)
{
    buffer_add_char(&encoder->out, bracket);
    if (++encoder->depth > FORMAT_MAX_DEPTH)
        return INVALID(encoder, place, FORMAT_TOO_DEEP, FORMAT_MAX_DEPTH);
    return 0;
}

static int close_bracket(struct encoder *encoder, const struct place *place, char bracket)
{
    buffer_add_char(&encoder->out, bracket);
    encoder->depth--;
    return count_value(encoder, place, bracket == '}' ? FORMAT_OBJECT_WEIGHT : 1);
}

static void write_escape(struct buffer *out, unsigned char character)
{
    static const char characters[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *known = memchr(characters, character, sizeof characters - 1);
    char escape[sizeof "\\u0000"] = {'\\'};
    if (known)
        escape[1] = letters[known - characters];
    else
        (void)snprintf(escape, sizeof escape, "\\u%04x", character);
    buffer_add_text(out, escape);
}

/* The text is valid UTF-8 without a NUL. */
static void write_quoted(struct buffer *out, const char *text, size_t length)
{
    buffer_add_char(out, '"');
    for (size_t at = 0; at < length && out->state == BUFFER_WHOLE;) {
        size_t plain = async__plain_span(text + at, length - at);
        while (at + plain < length && (unsigned char)text[at + plain] >= 0x80)
            plain++;
        if (plain)
            buffer_add(out, text + at, plain);
        else
            write_escape(out, (unsigned char)text[at]);
        at += plain ? plain : 1;
    }
    buffer_add_char(out, '"');
}

static int write_base64(struct encoder *encoder, const struct place *place, const char *bytes,
                        size_t count)
{
    int error = open_bracket(encoder, place, '{');
    if (error)
        return error;
    buffer_add_text(&encoder->out, "\"" FORMAT_BASE64_NAME "\":\"");
    async__base64_write(&encoder->out, bytes, count);
    buffer_add_char(&encoder->out, '"');
    error = count_value(encoder, place, 1);
    return error ? error : close_bracket(encoder, place, '}');
}

/* Writes the first `length` bytes as text if that is exact, and otherwise all `count` as base64. */
static int write_chars(struct encoder *encoder, const struct place *place, const char *chars,
                       size_t length, size_t count)
{
    if (memchr(chars, 0, length) || !async__is_utf8(chars, length))
        return write_base64(encoder, place, chars, count);
    write_quoted(&encoder->out, chars, length);
    return count_value(encoder, place, 1);
}

static int write_word(struct encoder *encoder, const struct place *place, const char *word)
{
    buffer_add_text(&encoder->out, word);
    return count_value(encoder, place, 1);
}

static int write_string(struct encoder *encoder, const struct place *place, const char *text)
{
    if (!text)
        return write_word(encoder, place, "null");
    size_t length = strnlen(text, CODEC_MAX_TEXT);
    if (length == CODEC_MAX_TEXT)
        return INVALID(encoder, place, FORMAT_TOO_LONG, CODEC_MAX_TEXT);
    if (!charge_memory(&encoder->memory, length + 1, 1))
        return INVALID(encoder, place, FORMAT_TOO_LARGE, CODEC_MAX_MEMORY);
    return write_chars(encoder, place, text, length, length);
}

static int write_integral(struct encoder *encoder, const struct place *place,
                          const struct async_schema *schema, uint64_t bits)
{
    if (schema->sort == ASYNC_SORT_BOOL)
        return write_word(encoder, place, bits ? "true" : "false");
    const char *name = NULL;
    for (size_t i = 0; schema->sort == ASYNC_SORT_ENUM && i < schema->count && !name; i++)
        if (schema->enumerators[i].value == bits)
            name = schema->enumerators[i].name;
    if (name)
        write_quoted(&encoder->out, name, strlen(name));
    else
        async__integer_write(&encoder->out, integer_of(bits, schema->is_signed));
    return count_value(encoder, place, 1);
}

static int write_elements(struct encoder *encoder, const struct place *place,
                          const struct async_schema *schema, const char *elements, size_t count)
{
    const struct async_schema *element = schema->element;
    if (is_byte(element))
        return write_base64(encoder, place, elements, count);
    if (element->sort == ASYNC_SORT_CHAR) {
        size_t length = count;
        while (schema->sort == ASYNC_SORT_ARRAY && length && !elements[length - 1])
            length--;
        return write_chars(encoder, place, elements, length, count);
    }
    int error = open_bracket(encoder, place, '[');
    for (size_t i = 0; i < count && !error; i++) {
        if (i)
            buffer_add_char(&encoder->out, ',');
        error = write_value(encoder, &(struct place){place, NULL, i}, element,
                            elements + i * element->size);
    }
    return error ? error : close_bracket(encoder, place, ']');
}

static int write_pointer(struct encoder *encoder, const struct place *place,
                         const struct async_member *member, const char *frame)
{
    const struct async_schema *schema = member->schema;
    const char *elements = load_pointer(frame + member->offset);
    if (!elements)
        return write_word(encoder, place, "null");
    size_t count = encoder->result_count ? *encoder->result_count : count_of(schema, frame);
    if (count == SIZE_MAX)
        return INVALID(encoder, place, FORMAT_BAD_COUNT);
    if (!charge_memory(&encoder->memory, count, schema->element->size))
        return INVALID(encoder, place, FORMAT_TOO_LARGE, CODEC_MAX_MEMORY);
    return points_to_one(schema) ? write_value(encoder, place, schema->element, elements)
                                 : write_elements(encoder, place, schema, elements, count);
}

static int write_struct(struct encoder *encoder, const struct place *place,
                        const struct async_schema *schema, const char *record)
{
    int error = open_bracket(encoder, place, '{');
    for (size_t i = 0; i < schema->count && !error; i++) {
        const struct async_member *member = &schema->members[i];
        struct place inner = {place, member->name, strlen(member->name)};
        if (i)
            buffer_add_char(&encoder->out, ',');
        write_quoted(&encoder->out, inner.name, inner.number);
        buffer_add_char(&encoder->out, ':');
        if (member->get)
            error = write_integral(encoder, &inner, member->schema, member->get(record));
        else if (member->schema->sort == ASYNC_SORT_POINTER && !place)
            error = write_pointer(encoder, &inner, member, record);
        else
            error = write_value(encoder, &inner, member->schema, record + member->offset);
    }
    return error ? error : close_bracket(encoder, place, '}');
}

static int write_value(struct encoder *encoder, const struct place *place,
                       const struct async_schema *schema, const char *object)
{
    switch (schema->sort) {
    case ASYNC_SORT_INTEGER:
    case ASYNC_SORT_CHAR:
    case ASYNC_SORT_BOOL:
    case ASYNC_SORT_ENUM:
        return write_integral(encoder, place, schema,
                              async__integer_load(object, schema->size, schema->is_signed));
    case ASYNC_SORT_FLOAT:
        if (!async__real_is_supported(schema->size))
            break;
        async__real_write(&encoder->out, object, schema->size);
        return count_value(encoder, place, 1);
    case ASYNC_SORT_STRING:
        return write_string(encoder, place, load_pointer(object));
    case ASYNC_SORT_ARRAY:
        return write_elements(encoder, place, schema, object, schema->count);
    case ASYNC_SORT_STRUCT:
        return write_struct(encoder, place, schema, object);
    case ASYNC_SORT_POINTER:
        break;
    }
    return INVALID(encoder, place, "a value of this type cannot be stored");
}

static int encode(const struct async_schema *schema, const void *record, const size_t *result_count,
                  char **json, struct async_reason *reason)
{
    struct encoder encoder = {
        .out.most = CODEC_MAX_TEXT, .result_count = result_count, .reason = reason};
    int error = charge_memory(&encoder.memory, 1, schema->size)
                    ? write_struct(&encoder, NULL, schema, record)
                    : INVALID(&encoder, NULL, FORMAT_TOO_LARGE, CODEC_MAX_MEMORY);
    *json = error ? NULL : encoder.out.text;
    if (*json)
        (*json)[encoder.out.length] = '\0';
    else
        free(encoder.out.text);
    return error;
}

int async__encode_arguments(const struct async_function *function, const void *frame, char **json,
                            struct async_reason *reason)
{
    return encode(function->signature->arguments, frame, NULL, json, reason);
}

int async__encode_result(const struct async_function *function, const void *result, size_t count,
                         char **json, struct async_reason *reason)
{
    struct async_member member;
    struct async_schema record = result_record(function, &member);
    return encode(&record, result, &count, json, reason);
}
