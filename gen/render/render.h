/* A validated header as the text of its generated files. */
#ifndef GEN_RENDER_RENDER_H
#define GEN_RENDER_RENDER_H

#include "model/model.h"
#include "render/m4.h"
#include "settings/settings.h"

struct rendering {
    const char *include_name;               /* how generated code includes the header */
    const struct settings_source *settings; /* or NULL */
    bool stubs_only, submit_only;
    bool needs_provider; /* the settings name a store that libasyncgen-durable provides */
};

/* False, having reported why, if m4 failed. */
bool render_header(const struct header *header, const struct rendering *rendering,
                   struct text streams[STREAMS]);

#endif
