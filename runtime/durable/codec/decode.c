/* Fills in a frame or a result from the tree, as its schema directs. Memory starts zeroed. */
#include "codec/arena.h"
#include "codec/base64.h"
#include "codec/format.h"
#include "codec/real.h"
#include "codec/scalar.h"

#include <stdlib.h>

struct decoder {
    struct arena *arena;
    size_t memory;
    const size_t *result_count; /* NULL for arguments */
    struct async_reason *reason;
};

static int read_value(struct decoder *decoder, const struct place *place, json_object *value,
                      const struct async_schema *schema, char *object);

/* Allocates `count` objects, and stores their address in the pointer at `slot`. */
static int allocate(struct decoder *decoder, const struct place *place, size_t count, size_t size,
                    size_t align, void *slot)
{
    if (!charge_memory(&decoder->memory, count, size))
        return MISMATCH(decoder->reason, place, FORMAT_TOO_LARGE, CODEC_MAX_MEMORY);
    void *memory = async__arena_allocate(decoder->arena, count * size, align);
    memcpy(slot, (const void *)&memory, sizeof memory);
    return memory ? 0 : NO_MEMORY(decoder->reason);
}

/* The elements of an array or the bytes of a string, measured but not yet read. */
struct sequence {
    enum {
        SEQUENCE_ARRAY,
        SEQUENCE_TEXT,
        SEQUENCE_BASE64
    } form;
    json_object *source;
    size_t count;
};

static int measure_base64(struct decoder *decoder, const struct place *place, json_object *object,
                          struct sequence *sequence)
{
    const struct lh_entry *entry = lh_table_head(json_object_get_object(object));
    if (!entry || lh_entry_next(entry) || strcmp(async__entry_name(entry), FORMAT_BASE64_NAME) != 0)
        return MISMATCH(decoder->reason, place,
                        "an object here must have the one member \"" FORMAT_BASE64_NAME "\"");
    json_object *text = lh_entry_v(entry);
    *sequence = (struct sequence){SEQUENCE_BASE64, text, SIZE_MAX};
    if (json_object_is_type(text, json_type_string))
        sequence->count = async__base64_read(json_object_get_string(text),
                                             (size_t)json_object_get_string_len(text), NULL);
    return sequence->count == SIZE_MAX ? async__wrong_type(decoder->reason, place, "base64", text)
                                       : 0;
}

/* The schema is a STRING, an ARRAY or a POINTER. */
static int measure(struct decoder *decoder, const struct place *place, json_object *value,
                   const struct async_schema *schema, struct sequence *sequence)
{
    bool is_string = schema->sort == ASYNC_SORT_STRING;
    bool is_text = is_string || schema->element->sort == ASYNC_SORT_CHAR;
    bool is_bytes = is_text || is_byte(schema->element);
    *sequence = (struct sequence){.source = value};
    if (is_text && json_object_is_type(value, json_type_string)) {
        sequence->form = SEQUENCE_TEXT;
        sequence->count = (size_t)json_object_get_string_len(value);
        return 0;
    }
    if (!is_string && json_object_is_type(value, json_type_array)) {
        sequence->count = json_object_array_length(value);
        return 0;
    }
    if (is_bytes && json_object_is_type(value, json_type_object))
        return measure_base64(decoder, place, value, sequence);
    return async__wrong_type(decoder->reason, place,
                             is_text    ? "a string"
                             : is_bytes ? "{\"" FORMAT_BASE64_NAME "\": ...} or an array"
                                        : "an array",
                             value);
}

static int read_sequence(struct decoder *decoder, const struct place *place,
                         const struct sequence *sequence, const struct async_schema *element,
                         char *elements)
{
    json_object *source = sequence->source;
    int error = 0;
    if (sequence->form == SEQUENCE_TEXT)
        memcpy(elements, json_object_get_string(source), sequence->count);
    else if (sequence->form == SEQUENCE_BASE64)
        async__base64_read(json_object_get_string(source),
                           (size_t)json_object_get_string_len(source), (unsigned char *)elements);
    else
        for (size_t i = 0; i < sequence->count && !error; i++)
            error = read_value(decoder, &(struct place){place, NULL, i},
                               json_object_array_get_idx(source, i), element,
                               elements + i * element->size);
    return error;
}

static int read_string(struct decoder *decoder, const struct place *place, json_object *value,
                       const struct async_schema *schema, char *object)
{
    if (!value)
        return 0;
    struct sequence sequence;
    int error = measure(decoder, place, value, schema, &sequence);
    if (error || (error = allocate(decoder, place, sequence.count + 1, 1, 1, object)))
        return error;
    char *text = (char *)load_pointer(object);
    error = read_sequence(decoder, place, &sequence, schema, text);
    if (!error && strlen(text) != sequence.count)
        return MISMATCH(decoder->reason, place, "a string may not hold a NUL");
    return error;
}

static int read_array(struct decoder *decoder, const struct place *place, json_object *value,
                      const struct async_schema *schema, char *object)
{
    struct sequence sequence;
    int error = measure(decoder, place, value, schema, &sequence);
    if (error)
        return error;
    bool may_be_shorter = sequence.form == SEQUENCE_TEXT;
    if (may_be_shorter ? sequence.count > schema->count : sequence.count != schema->count)
        return MISMATCH(decoder->reason, place, "its length is %zu, but must be %s%zu",
                        sequence.count, may_be_shorter ? "at most " : "", schema->count);
    return read_sequence(decoder, place, &sequence, schema->element, object);
}

static int read_pointer(struct decoder *decoder, const struct place *place, json_object *value,
                        const struct async_member *member, char *frame)
{
    if (!value)
        return 0;
    const struct async_schema *schema = member->schema, *element = schema->element;
    size_t count = decoder->result_count ? *decoder->result_count : count_of(schema, frame);
    if (count == SIZE_MAX)
        return MISMATCH(decoder->reason, place, FORMAT_BAD_COUNT);
    struct sequence sequence = {.count = 1};
    bool is_one = points_to_one(schema);
    int error = is_one ? 0 : measure(decoder, place, value, schema, &sequence);
    if (error)
        return error;
    if (sequence.count != count)
        return MISMATCH(decoder->reason, place, "its length is %zu, but its count is %zu",
                        sequence.count, count);
    error = allocate(decoder, place, count, element->size, element->align, frame + member->offset);
    if (error)
        return error;
    char *elements = (char *)load_pointer(frame + member->offset);
    return is_one ? read_value(decoder, place, value, element, elements)
                  : read_sequence(decoder, place, &sequence, element, elements);
}

static int set_bit_field(struct decoder *decoder, const struct place *place,
                         const struct async_member *member, char *record, uint64_t bits)
{
    member->set(record, bits);
    if (member->get(record) == bits)
        return 0;
    struct integer integer = integer_of(bits, member->schema->is_signed);
    return MISMATCH(decoder->reason, place, "%s%ju is out of the range of the bit-field",
                    integer.is_negative ? "-" : "", (uintmax_t)integer.magnitude);
}

static int use_fallback(struct decoder *decoder, const struct place *place,
                        const struct async_member *member, char *record)
{
    const struct async_schema *schema = member->schema;
    if (!member->fallback)
        return MISMATCH(decoder->reason, place, "it is missing, and has no default");
    if (member->set)
        return set_bit_field(
            decoder, place, member, record,
            async__integer_load(member->fallback, schema->size, schema->is_signed));
    if (schema->count_in && load_pointer(member->fallback) && count_of(schema, record) != 0)
        return MISMATCH(decoder->reason, place,
                        "it is missing, and its default is not known to match its count");
    memcpy(record + member->offset, member->fallback, schema->size);
    return 0;
}

/* What the text gives for one member. A JSON null is a NULL value. */
struct given {
    bool is_present;
    json_object *value;
};

static int read_member(struct decoder *decoder, const struct place *parent, struct given given,
                       const struct async_member *member, char *record)
{
    struct place place = {parent, member->name, strlen(member->name)};
    if (!given.is_present)
        return use_fallback(decoder, &place, member, record);
    if (member->schema->sort == ASYNC_SORT_POINTER && !parent)
        return read_pointer(decoder, &place, given.value, member, record);
    if (!member->set)
        return read_value(decoder, &place, given.value, member->schema, record + member->offset);
    uint64_t bits = 0;
    int error = async__read_integral(given.value, member->schema, &bits, &place, decoder->reason);
    return error ? error : set_bit_field(decoder, &place, member, record, bits);
}

static int compare_name(const void *name, const void *member)
{
    return strcmp(name, ((const struct async_member *)member)->name);
}

static int match_names(struct decoder *decoder, const struct place *place, json_object *object,
                       const struct async_schema *schema, struct given *given)
{
    FOR_EACH_ENTRY(entry, object)
    {
        const char *name = async__entry_name(entry);
        const struct async_member *member =
            schema->count
                ? bsearch(name, schema->members, schema->count, sizeof *member, compare_name)
                : NULL;
        if (!member || given[member - schema->members].is_present)
            return MISMATCH(decoder->reason, (&(struct place){place, name, strlen(name)}), "%s",
                            member                  ? "it is given twice"
                            : place                 ? "the struct has no such member"
                            : decoder->result_count ? "the function returns no such value"
                                                    : "the function has no such parameter");
        given[member - schema->members] = (struct given){true, lh_entry_v(entry)};
    }
    return 0;
}

static int read_struct(struct decoder *decoder, const struct place *place, json_object *value,
                       const struct async_schema *schema, char *record)
{
    if (!json_object_is_type(value, json_type_object))
        return async__wrong_type(decoder->reason, place, "an object", value);
    struct given few[16] = {0};
    struct given *given =
        schema->count <= sizeof few / sizeof *few ? few : calloc(schema->count, sizeof *given);
    if (!given)
        return NO_MEMORY(decoder->reason);
    int error = match_names(decoder, place, value, schema, given);
    /* Counted pointers come last, because their counts depend on the other members. */
    for (int counted = 0; counted <= 1; counted++)
        for (size_t i = 0; i < schema->count && !error; i++)
            if ((schema->members[i].schema->count_in != NULL) == counted)
                error = read_member(decoder, place, given[i], &schema->members[i], record);
    if (given != few)
        free(given);
    return error;
}

static int read_value(struct decoder *decoder, const struct place *place, json_object *value,
                      const struct async_schema *schema, char *object)
{
    switch (schema->sort) {
    case ASYNC_SORT_INTEGER:
    case ASYNC_SORT_CHAR:
    case ASYNC_SORT_BOOL:
    case ASYNC_SORT_ENUM: {
        uint64_t bits = 0;
        int error = async__read_integral(value, schema, &bits, place, decoder->reason);
        async__integer_store(object, schema->size, bits);
        return error;
    }
    case ASYNC_SORT_FLOAT:
        if (!async__real_is_supported(schema->size))
            break;
        return async__read_float(value, schema, object, place, decoder->reason);
    case ASYNC_SORT_STRING:
        return read_string(decoder, place, value, schema, object);
    case ASYNC_SORT_ARRAY:
        return read_array(decoder, place, value, schema, object);
    case ASYNC_SORT_STRUCT:
        return read_struct(decoder, place, value, schema, object);
    case ASYNC_SORT_POINTER:
        break;
    }
    return MISMATCH(decoder->reason, place, "a value of this type cannot be stored");
}

static int decode(struct decoder *decoder, const struct async_schema *schema, const char *json,
                  size_t length, void **record)
{
    json_object *tree = NULL;
    void *memory = NULL;
    int error = async__tree_parse(json, length, &tree, decoder->reason);
    if (!error) {
        error = allocate(decoder, NULL, 1, schema->size, schema->align ? schema->align : 1,
                         (void *)&memory);
        if (!error)
            error = read_struct(decoder, NULL, tree, schema, memory);
        json_object_put(tree);
    }
    *record = error ? NULL : memory;
    return error;
}

int async__decode_arguments(const struct async_function *function, const char *json, size_t length,
                            struct arena *arena, void **frame, struct async_reason *reason)
{
    struct decoder decoder = {.arena = arena, .reason = reason};
    return decode(&decoder, function->signature->arguments, json, length, frame);
}

int async__decode_result(const struct async_function *function, const char *json, size_t length,
                         size_t count, struct arena *arena, void **result,
                         struct async_reason *reason)
{
    struct decoder decoder = {.arena = arena, .result_count = &count, .reason = reason};
    struct async_member member;
    struct async_schema record = result_record(function, &member);
    int error = decode(&decoder, &record, json, length, result);
    if (!function->signature->result)
        *result = NULL;
    return error;
}
