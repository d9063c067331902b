#include "codec/scalar.h"

#include "codec/real.h"
#include "codec/text.h"

#include <inttypes.h>

/* The magnitudes of a type's least and greatest values. */
struct range {
    uint64_t below, above;
};

static struct range range_of(const struct async_schema *schema)
{
    if (schema->sort == ASYNC_SORT_BOOL)
        return (struct range){0, 1};
    if (schema->sort == ASYNC_SORT_CHAR)
        return (struct range){-INT8_MIN, UINT8_MAX};
    uint64_t all = integer_narrow(UINT64_MAX, schema->size, false);
    return schema->is_signed ? (struct range){all / 2 + 1, all / 2} : (struct range){0, all};
}

static enum number_status to_integer(const struct token *token, bool is_string,
                                     struct integer *integer)
{
    struct numeral numeral;
    if (!token->length || token->length > NUMERAL_MAX_LENGTH ||
        async__numeral_scan(token->text, token->length, &numeral) != token->length ||
        (is_string && !numeral.is_digits))
        return NUMBER_MALFORMED;
    return async__numeral_to_integer(&numeral, integer);
}

static bool find_enumerator(const struct async_schema *schema, const char *name, uint64_t *bits)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (strcmp(schema->enumerators[i].name, name) == 0) {
            *bits = schema->enumerators[i].value;
            return true;
        }
    }
    return false;
}

int async__read_integral(json_object *value, const struct async_schema *schema, uint64_t *bits,
                         const struct place *place, struct async_reason *reason)
{
    bool is_bool = schema->sort == ASYNC_SORT_BOOL, is_enum = schema->sort == ASYNC_SORT_ENUM;
    bool is_string = json_object_is_type(value, json_type_string);
    if (is_bool && json_object_is_type(value, json_type_boolean)) {
        *bits = json_object_get_boolean(value) != 0;
        return 0;
    }
    if (is_enum && is_string && find_enumerator(schema, json_object_get_string(value), bits))
        return 0;

    struct token token;
    async__token_of(value, &token);
    struct integer integer = {0};
    struct range range = range_of(schema);
    enum number_status status = to_integer(&token, is_string, &integer);
    if (status == NUMBER_READ &&
        integer.magnitude > (integer.is_negative ? range.below : range.above))
        status = NUMBER_OUT_OF_RANGE;
    if (is_bool && (is_string || status != NUMBER_READ))
        return async__wrong_type(reason, place, "true or false", value);
    if (status == NUMBER_OUT_OF_RANGE)
        return MISMATCH(reason, place, "%s is out of the range %s%" PRIu64 " to %" PRIu64,
                        async__excerpt(token.text, token.length).text, range.below ? "-" : "",
                        range.below, range.above);
    if (status != NUMBER_READ)
        return async__wrong_type(reason, place,
                                 is_enum ? "one of the enum's names, or an integer" : "an integer",
                                 value);
    *bits = integer_narrow(integer.is_negative ? -integer.magnitude : integer.magnitude,
                           schema->size, schema->is_signed);
    return 0;
}

int async__read_float(json_object *value, const struct async_schema *schema, void *object,
                      const struct place *place, struct async_reason *reason)
{
    struct token token;
    async__token_of(value, &token);
    enum number_status status = async__real_read(token.text, token.length, object, schema->size);
    if (status == NUMBER_OUT_OF_RANGE)
        return MISMATCH(reason, place, "%s is out of the range of a %s",
                        async__excerpt(token.text, token.length).text,
                        schema->size == sizeof(float)    ? "float"
                        : schema->size == sizeof(double) ? "double"
                                                         : "long double");
    return status == NUMBER_READ ? 0 : async__wrong_type(reason, place, "a number", value);
}
