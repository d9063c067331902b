#include "postgresql/request.h"

#include "store/utf8.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 1000 << 20, /* the server takes no message of a gigabyte or more */
    ARRAY_COUNT_AT = 12      /* where an array's header has the number of its elements */
};

/* The ids of the built-in types never change. */
enum element_type {
    BOOLEAN = 16,
    BYTEA = 17,
    BIGINT = 20,
    TEXT = 25
};

#define EIGHT_TIMES(x) x, x, x, x, x, x, x, x
const int async__pg_binary[] = {EIGHT_TIMES(1), EIGHT_TIMES(1), EIGHT_TIMES(1), EIGHT_TIMES(1),
                                EIGHT_TIMES(1), EIGHT_TIMES(1), EIGHT_TIMES(1)};
_Static_assert(PG_MOST_PARAMETERS == 7 * 8, "async__pg_binary needs a 1 for each parameter");

static void put(struct pg_request *request, int parameter, const void *bytes, size_t count)
{
    if (!request->fault && count > MOST_BYTES - request->bytes)
        request->fault = "one transaction cannot send PostgreSQL more than 1000 MB";
    if (request->fault)
        return;
    size_t length = (size_t)request->lengths[parameter];
    if (length + count >= request->capacities[parameter]) {
        size_t capacity = 2 * length + count + 64;
        char *grown = realloc(request->values[parameter], capacity);
        if (!grown) {
            request->fault = "out of memory";
            return;
        }
        request->values[parameter] = grown;
        request->capacities[parameter] = capacity;
    }
    memcpy(request->values[parameter] + length, bytes, count);
    request->lengths[parameter] += (int)count;
    request->bytes += count;
}

static void put_text(struct pg_request *request, int parameter, const char *text)
{
    for (const char *end = strchr(text, '\0');;) {
        size_t valid = 0, left = (size_t)(end - text);
        for (size_t step; valid < left && (step = utf8_character(text + valid, left - valid));)
            valid += step;
        put(request, parameter, text, valid);
        if (!text[valid])
            return;
        put(request, parameter, "\xef\xbf\xbd", 3);
        text += valid + 1;
    }
}

static void put_number(struct pg_request *request, int parameter, int64_t number)
{
    uint32_t sent[] = {htonl((uint32_t)((uint64_t)number >> 32)), htonl((uint32_t)number)};
    put(request, parameter, sent, sizeof sent);
}

static void put_flag(struct pg_request *request, int parameter, bool flag)
{
    put(request, parameter, flag ? "\1" : "\0", 1);
}

/* Makes a parameter NULL again. */
static void unset(struct pg_request *request, int parameter)
{
    free(request->values[parameter]);
    request->values[parameter] = NULL;
    request->bytes -= (size_t)request->lengths[parameter];
    request->lengths[parameter] = 0;
    request->capacities[parameter] = 0;
}

void async__pg_set_text(struct pg_request *request, int parameter, const char *text)
{
    unset(request, parameter);
    if (text)
        put_text(request, parameter, text);
}

void async__pg_set_number(struct pg_request *request, int parameter, int64_t number)
{
    unset(request, parameter);
    put_number(request, parameter, number);
}

void async__pg_set_flag(struct pg_request *request, int parameter, bool flag)
{
    unset(request, parameter);
    put_flag(request, parameter, flag);
}

/* Adds an element that is NULL until it is closed, and returns where its bytes are to start. */
static int open_element(struct pg_request *request, int parameter, enum element_type type)
{
    if (!request->values[parameter]) {
        /* One dimension, which may hold NULL; the type; no elements; the first index is 1. */
        const uint32_t header[] = {htonl(1), htonl(1), htonl(type), 0, htonl(1)};
        put(request, parameter, header, sizeof header);
    }
    uint32_t number = UINT32_MAX;
    put(request, parameter, &number, sizeof number);
    if (!request->fault) {
        char *count = request->values[parameter] + ARRAY_COUNT_AT;
        memcpy(&number, count, sizeof number);
        number = htonl(ntohl(number) + 1);
        memcpy(count, &number, sizeof number);
        request->items++;
    }
    return request->lengths[parameter];
}

static void close_element(struct pg_request *request, int parameter, int start)
{
    uint32_t length = htonl((uint32_t)(request->lengths[parameter] - start));
    if (!request->fault)
        memcpy(request->values[parameter] + start - sizeof length, &length, sizeof length);
}

void async__pg_add_text(struct pg_request *request, int parameter, const char *text)
{
    int start = open_element(request, parameter, TEXT);
    if (text) {
        put_text(request, parameter, text);
        close_element(request, parameter, start);
    }
}

void async__pg_add_bytes(struct pg_request *request, int parameter, const char *text)
{
    int start = open_element(request, parameter, BYTEA);
    if (text) {
        put(request, parameter, text, strlen(text));
        close_element(request, parameter, start);
    }
}

void async__pg_add_number(struct pg_request *request, int parameter, int64_t number)
{
    int start = open_element(request, parameter, BIGINT);
    put_number(request, parameter, number);
    close_element(request, parameter, start);
}

void async__pg_add_flag(struct pg_request *request, int parameter, bool flag)
{
    int start = open_element(request, parameter, BOOLEAN);
    put_flag(request, parameter, flag);
    close_element(request, parameter, start);
}

void async__pg_request_free(struct pg_request *request)
{
    for (int parameter = 0; parameter < PG_MOST_PARAMETERS; parameter++)
        free(request->values[parameter]);
}
