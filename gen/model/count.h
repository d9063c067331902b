/*
 * ASYNC_COPY's count, turned into C that cannot wrap round.
 *
 *   count   = sum {("<<" | ">>") sum}
 *   sum     = product {("+" | "-") product}
 *   product = factor {("*" | "/" | "%") factor}
 *   factor  = "(" count ")" | term
 *
 * A term is left to the compiler: a name or a number, with any cast, star, call, subscript or
 * member. The operators become calls of the checked functions in the generated file.
 */
#ifndef GEN_MODEL_COUNT_H
#define GEN_MODEL_COUNT_H

#include "model/model.h"

enum {
    MAX_COUNT_LENGTH = 1024
};

/*
 * The C for `user`'s count, which reads the parameters through the pointer `call`. If `count` is
 * not a count, returns NULL and sets `*why`.
 */
const char *count_translate(struct function *function, const struct slot *user, const char *count,
                            const char *call, const char **why);

#endif
