/* A header as data for the templates: what HEADER reads. */
#include "render/render.h"

#include "base/path.h"
#include "model/names.h"
#include "render/function.h"
#include "render/layout.h"
#include "render/literal.h"
#include "render/schema.h"

#include <asyncgen/stub.h>
#include <ctype.h>
#include <string.h>

enum {
    MAX_PIECE = 200 /* bytes of settings in one string literal */
};

/* Headers in different folders may share a name, so their functions tell them apart. */
static const char *macro_prefix(const struct header *header)
{
    char *stem = format("%s", header_stem(header->path));
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    const struct function *first = header->functions.count ? header->functions.items[0] : NULL;
    return format("ASYNCGEN_%s_%08X", stem,
                  hash_text(first ? first->symbol : header_stem(header->path)));
}

static void set_settings(const struct object *object, const struct settings_source *settings)
{
    set_flag(object, "has_settings", settings != NULL);
    if (!settings)
        return;
    char *text = allocate(settings->length + 1);
    async__settings_blot_passwords(settings, text);
    struct list pieces = {0};
    for (size_t at = 0; at < settings->length;) {
        size_t length = settings->length - at < MAX_PIECE ? settings->length - at : MAX_PIECE;
        const char *newline = memchr(text + at, '\n', length);
        if (newline)
            length = (size_t)(newline + 1 - text) - at;
        struct object *piece = m4_object(object->m4);
        set_text(piece, "literal", literal_of_bytes(text + at, length));
        list_add(&pieces, piece);
        at += length;
    }
    set_list(object, "settings", "PIECE", pieces);
    /* An absolute path would make the output depend on where it was built. */
    set_text(object, "settings_name",
             literal_of(*settings->name == '/' ? base_name(settings->name) : settings->name));
}

static void set_locals(const struct object *object, const struct header *header)
{
    for (size_t i = 0; i < LOCAL_KINDS; i++)
        set_text(object, local_names[i], header->locals[i]);
}

static void set_layouts(const struct object *object, const struct header *header)
{
    struct list layouts = {0};
    for (size_t i = 0; i < header->layouts.count; i++)
        list_add(&layouts, layout_object(object->m4, header->layouts.items[i]));
    set_list(object, "layouts", "LAYOUT", layouts);
    set_flag(object, "has_layouts", layouts.count > 0);
}

static int export_rank(const struct function *function)
{
    if (!function->visibility)
        return 1;
    return strcmp(function->visibility, "hidden") == 0 ? 0 : 2;
}

static void set_functions(const struct object *object, const struct header *header, bool stubs_only)
{
    struct list functions = {0};
    struct schemas schemas = {.m4 = object->m4};
    size_t proxies = 0;
    /* The anchor is the most visible stub, so that whoever includes the header can link to it. */
    size_t anchor = 0;
    for (size_t i = 0; i < header->functions.count; i++) {
        const struct function *function = header->functions.items[i];
        proxies += function->has_proxy;
        if (export_rank(function) > export_rank(header->functions.items[anchor]))
            anchor = i;
        list_add(&functions, function_object(object->m4, header, function));
        if (function->is_durable)
            set_signature(&schemas, functions.items[i], function);
    }
    set_schemas(&schemas, object);
    set_list(object, "functions", "FN", functions);
    set_object(object, "anchor", "FN", proxies ? functions.items[anchor] : NULL);
    set_flag(object, "has_unproxied", !stubs_only && proxies < functions.count);
}

bool render_header(const struct header *header, const struct rendering *rendering,
                   struct text streams[STREAMS])
{
    struct m4 m4 = {0};
    const struct object *object = m4_object(&m4);
    set_text(object, "name", base_name(header->path));
    set_text(object, "stem", header_stem(header->path));
    set_text(object, "include", rendering->include_name);
    set_text(object, "guard", macro_prefix(header));
    set_text(object, "abi", format("%d", ASYNC_STUB_ABI));
    set_flag(object, "stubs_only", rendering->stubs_only);
    set_flag(object, "submit_only", rendering->submit_only);
    set_flag(object, "needs_provider", rendering->needs_provider);
    set_flag(object, "minds_cplusplus", header->minds_cplusplus);
    set_locals(object, header);
    set_settings(object, rendering->settings);
    set_layouts(object, header);
    set_functions(object, header, rendering->stubs_only);
    return m4_run(object, streams);
}
