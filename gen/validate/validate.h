/* Refusing what cannot be generated safely, each time with the line and the cure. */
#ifndef GEN_VALIDATE_VALIDATE_H
#define GEN_VALIDATE_VALIDATE_H

#include "model/model.h"
#include "settings/settings.h"

struct rules {
    const struct settings *executors; /* NULL to accept any name */
    const char *settings_path;        /* NULL if there is no file */
    bool stubs_only;
};

/* Reports every fault, and fills in the fields that the model marks "set by validation". */
void validate_header(struct header *header, const struct rules *rules);

#endif
