/* The readers that fill drafts: one for a file's text and one for the environment. */
#ifndef ASYNCGEN_SETTINGS_LAYERS_H
#define ASYNCGEN_SETTINGS_LAYERS_H

#include "draft.h"

enum {
    SETTINGS_MAX_FILE = 1 << 20, /* bytes */
    SETTINGS_MAX_LINE = 190      /* bytes, without indentation and comment; inih's buffer has 200 */
};

void async__read_ini(struct drafts *drafts, const struct settings_source *source, enum layer layer);
/* Variables tune functions, and the executors that files declared; they declare no executor. */
void async__read_environment(struct drafts *drafts, char *const *environment);

#endif
