/*
 * Turning a durable function's arguments and result into JSON, and back. docs/store-format.md
 * describes the text. It keeps no state, and any thread may use it.
 */
#ifndef ASYNCGEN_DURABLE_CODEC_CODEC_H
#define ASYNCGEN_DURABLE_CODEC_CODEC_H

#include <asyncgen/provider.h>

enum {
    CODEC_MAX_TEXT = 16 << 20,   /* bytes of JSON for the arguments of a call, or for its result */
    CODEC_MAX_MEMORY = 64 << 20, /* bytes that either takes once it has been decoded */
    CODEC_KEY_SIZE = 256
};

/* Owns what has been decoded. Start it zeroed. */
struct arena {
    struct arena_block *blocks;
    size_t bytes;
};
void async__arena_free(struct arena *arena);

/*
 * These return 0 and set `*json` to text that the caller frees. Equal values give equal text. They
 * fail with ASYNC_ENOMEM, or with ASYNC_EINVAL for a bad count or a value past the limits.
 */
int async__encode_arguments(const struct async_function *function, const void *frame, char **json,
                            struct async_reason *reason);
/* `count` is from async__result_count. For a void function the text is "{}". */
int async__encode_result(const struct async_function *function, const void *result, size_t count,
                         char **json, struct async_reason *reason);

/*
 * These take any bytes at all. They fail with ASYNC_ENOMEM, or with ASYNC_EMISMATCH and a reason
 * that names the place. The caller frees the arena either way.
 */
int async__decode_arguments(const struct async_function *function, const char *json, size_t length,
                            struct arena *arena, void **frame, struct async_reason *reason);
/* A POINTER must have `count` elements. `*result` is NULL for a void function. */
int async__decode_result(const struct async_function *function, const char *json, size_t length,
                         size_t count, struct arena *arena, void **result,
                         struct async_reason *reason);

/* How many elements the result of a call with these arguments points to; 1 if it has no count. */
size_t async__result_count(const struct async_function *function, const void *frame);

/*
 * Writes the call's ASYNC_KEY as printable UTF-8, or returns false if it has none. Keys that the
 * runtime takes to be equal give equal text.
 */
bool async__stored_key(const struct async_function *function, const void *frame,
                       char key[CODEC_KEY_SIZE]);
/* Its ASYNC_PRIORITY, or 0. */
int64_t async__stored_priority(const struct async_function *function, const void *frame);

/*
 * A copy of any text that both stores accept: valid UTF-8 of at most `most` bytes, with other bytes
 * written as \xNN. The caller frees it. NULL if there is no memory.
 */
char *async__storable_text(const char *text, size_t most);

#endif
