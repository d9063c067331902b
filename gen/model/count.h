/*
 * The count of ASYNC_COPY or ASYNC_BYTES, turned into C that cannot wrap round.
 *
 *   count   = sum {("<<" | ">>") sum}
 *   sum     = product {("+" | "-") product}
 *   product = factor {("*" | "/" | "%") factor}
 *   factor  = "(" count ")" | term
 *
 * A term is left to the compiler: a name or a number, with any cast, star, call, subscript or
 * member. The operators become calls of the checked functions in <asyncgen/stub.h>.
 */
#ifndef GEN_MODEL_COUNT_H
#define GEN_MODEL_COUNT_H

#include "model/model.h"

/* The pointer to the frame, in the function that works out a count. */
#define COUNT_FRAME "async_call"

enum {
    MAX_COUNT_LENGTH = 1024
};

/*
 * The C for `user`'s count, which reads the parameters through COUNT_FRAME. If `count` is
 * not a count, returns NULL and sets `*why`.
 */
const char *count_translate(struct function *function, const struct slot *user, const char *count,
                            const char **why);

#endif
