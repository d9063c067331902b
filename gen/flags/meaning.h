/* What each flag means for reading a header, and how to tell libclang so. */
#ifndef GEN_FLAGS_MEANING_H
#define GEN_FLAGS_MEANING_H

#include "flags/flag.h"

enum flag_role {
    FLAG_IGNORED,     /* it concerns only the compiler's output */
    FLAG_ENVIRONMENT, /* it chooses the target, the language or where headers are */
    FLAG_OF_SOURCE,   /* it defines a macro, includes a file or turns a warning off */
    FLAG_TRIED        /* it may change the language, and is used if libclang takes it */
};

enum flag_role flag_role(const struct flag *flag);

/* The flags that give libclang the effects that this one has only in gcc. Often there are none. */
struct list flag_companions(const struct flag *flag);
/* The flags to try in place of one that libclang refuses. Often there are none. */
struct list flag_substitutes(const struct flag *flag);
/* Whether headers are likely to read differently without it, so ignoring it needs a warning. */
bool flag_is_weighty(const struct flag *flag);

#endif
