/* What the name of a parameter suggests. */
#ifndef GEN_VALIDATE_WORDS_H
#define GEN_VALIDATE_WORDS_H

#include <stdbool.h>

/* The name in lower case, with its words between underscores: "nByte2" gives "_n_byte__". */
const char *words_of(const char *name);
/*
 * Whether those words hold one of `signs`, which have spaces between them. So "_n_" is a whole
 * word, and "len_" is the end of one, as in "keylen".
 */
bool name_has(const char *name, const char *signs);

#endif
