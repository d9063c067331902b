#include "postgresql/reply.h"

#include "os/clamp.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MALFORMED "the server's reply is not what the store's routines should return"

/* The fields of asyncgen.shown. */
enum {
    POSITION,
    ID,
    EXECUTOR,
    FUNCTION,
    STATE,
    ARGUMENTS,
    RESULT,
    KEY,
    PRIORITY,
    FAILURES,
    CRASHES,
    CODE,
    MESSAGE,
    CANCEL_REQUESTED,
    CLAIM,
    WORKER,
    CREATED,
    DUE,
    ENDED,
    SHOWN_FIELDS
};

void async__pg_reply_free(struct pg_reply *reply)
{
    PQclear(reply->result);
    free(reply->texts);
    *reply = (struct pg_reply){0};
}

struct stored_text async__pg_column(struct pg_reply *reply, int column)
{
    if (PQntuples(reply->result) != 1 || column >= PQnfields(reply->result))
        reply->fault = MALFORMED;
    if (reply->fault || PQgetisnull(reply->result, 0, column))
        return (struct stored_text){0};
    return (struct stored_text){PQgetvalue(reply->result, 0, column),
                                (size_t)PQgetlength(reply->result, 0, column)};
}

int64_t async__pg_number(struct stored_text value)
{
    uint64_t number = 0;
    for (size_t i = 0; i < value.length; i++)
        number = number << 8 | (unsigned char)value.bytes[i];
    return (int64_t)number;
}

int64_t async__pg_date(struct stored_text value)
{
    /* The server counts from 2000, and sends its two infinities as the ends of the range. */
    const int64_t offset = INT64_C(946684800000000);
    return value.bytes ? clamped(async__pg_number(value), -offset, STORE_NEVER - offset) + offset
                       : 0;
}

static struct stored_text take(struct pg_array *from, size_t length)
{
    if (length > from->rest.length)
        from->reply->fault = MALFORMED;
    if (from->reply->fault)
        return (struct stored_text){0};
    struct stored_text taken = {from->rest.bytes, length};
    from->rest.bytes += length;
    from->rest.length -= length;
    return taken;
}

/* Takes a length and that many bytes. */
static struct stored_text take_value(struct pg_array *from)
{
    int64_t length = async__pg_number(take(from, 4));
    return length == UINT32_MAX ? (struct stored_text){0} : take(from, (size_t)length);
}

struct pg_array async__pg_array(struct pg_reply *reply, int column)
{
    struct pg_array array = {reply, async__pg_column(reply, column)};
    if (array.rest.bytes) {
        /* The flags and the type come next, and then the size and first index of each dimension. */
        int64_t dimensions = async__pg_number(take(&array, 4));
        take(&array, dimensions ? 16 : 8);
    }
    return array;
}

bool async__pg_next(struct pg_array *array, struct stored_text *element)
{
    if (!array->rest.length)
        return false;
    *element = take_value(array);
    return !array->reply->fault;
}

bool async__pg_next_record(struct pg_array *array, struct stored_text *fields, size_t count)
{
    struct pg_reply *reply = array->reply;
    struct pg_array record = {.reply = reply};
    if (!async__pg_next(array, &record.rest))
        return false;
    if (record.rest.length > reply->capacity) {
        free(reply->texts);
        reply->texts = malloc(record.rest.length);
        reply->capacity = reply->texts ? record.rest.length : 0;
        if (!reply->texts) {
            reply->fault = "out of memory";
            return false;
        }
    }
    if (async__pg_number(take(&record, 4)) != (int64_t)count)
        reply->fault = MALFORMED;
    /* Each field comes with its type and its length, so the copy has room for a NUL instead. */
    char *copy = reply->texts;
    for (size_t i = 0; i < count; i++) {
        take(&record, 4);
        fields[i] = take_value(&record);
        if (fields[i].bytes && copy) {
            fields[i].bytes = memcpy(copy, fields[i].bytes, fields[i].length);
            copy += fields[i].length;
            *copy++ = '\0';
        }
    }
    return !reply->fault;
}

static unsigned count_in(struct stored_text value)
{
    return (unsigned)clamped(async__pg_number(value), 0, INT_MAX);
}

bool async__pg_next_call(struct pg_array *array, struct call_row *call, int64_t *position)
{
    struct stored_text fields[SHOWN_FIELDS];
    if (!async__pg_next_record(array, fields, SHOWN_FIELDS))
        return false;
    const char *state = fields[STATE].bytes ? fields[STATE].bytes : "";
    *call = (struct call_row){
        .id = fields[ID].bytes,
        .executor = fields[EXECUTOR].bytes,
        .function = fields[FUNCTION].bytes,
        .state = strcmp(state, "expired") == 0 ? CALL_EXPIRED : async__call_state_named(state),
        .arguments = fields[ARGUMENTS],
        .result = fields[RESULT],
        .key = fields[KEY].bytes,
        .priority = async__pg_number(fields[PRIORITY]),
        .failures = count_in(fields[FAILURES]),
        .crashes = count_in(fields[CRASHES]),
        .code = (int)clamped(async__pg_number(fields[CODE]), INT_MIN, INT_MAX),
        .message = fields[MESSAGE].bytes,
        .cancel_requested = async__pg_number(fields[CANCEL_REQUESTED]),
        .claim = async__pg_number(fields[CLAIM]),
        .worker = fields[WORKER].bytes,
        .created = async__pg_date(fields[CREATED]),
        .due = async__pg_date(fields[DUE]),
        .ended = async__pg_date(fields[ENDED])};
    if (position)
        *position = async__pg_number(fields[POSITION]);
    return true;
}

const char *async__pg_answer(struct pg_array *array, int64_t item)
{
    struct pg_array after = *array;
    struct stored_text fields[2];
    if (!async__pg_next_record(&after, fields, 2) || async__pg_number(fields[0]) != item)
        return NULL;
    *array = after;
    return fields[1].bytes;
}
