/* The parts of the generated files that are about the whole header; see file.m4. */
#include "render/render.h"

#include "render/function.h"
#include "render/literal.h"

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
                  hash_text(first ? first->name : header_stem(header->path)));
}

static const char *settings_pieces(const struct settings_source *settings)
{
    struct text text = {0};
    for (size_t at = 0; at < settings->length;) {
        size_t length = settings->length - at < MAX_PIECE ? settings->length - at : MAX_PIECE;
        const char *newline = memchr(settings->text + at, '\n', length);
        if (newline)
            length = (size_t)(newline + 1 - settings->text) - at;
        text_format(&text, "    %s,\n", literal_of_bytes(settings->text + at, length));
        at += length;
    }
    return text_string(&text);
}

static bool has_counts(const struct header *header)
{
    for (size_t i = 0; i < header->functions.count; i++) {
        struct function *function = header->functions.items[i];
        for (size_t at = 0; at <= function->parameter_count; at++)
            if (function_slot(function, at)->count)
                return true;
    }
    return false;
}

static void set_fields(struct m4 *m4, const struct header *header,
                       const struct rendering *rendering)
{
    static const char *const locals[LOCAL_KINDS] = {
        [LOCAL_CALL] = "CALL",         [LOCAL_FRAME] = "FRAME",   [LOCAL_RESULT] = "RESULT",
        [LOCAL_INPUT] = "INPUT",       [LOCAL_INPUT2] = "INPUT2", [LOCAL_DELAY] = "DELAY",
        [LOCAL_SCHEDULE] = "SCHEDULE", [LOCAL_LENGTH] = "LENGTH", [LOCAL_SLOT] = "SLOT",
    };
    for (size_t i = 0; i < LOCAL_KINDS; i++)
        m4_set(m4, locals[i], header->locals[i]);
    m4_set(m4, "HEADER_NAME", base_name(header->path));
    m4_set(m4, "INCLUDE_NAME", rendering->include_name);
    m4_set(m4, "STEM", header_stem(header->path));
    m4_set(m4, "PREFIX", macro_prefix(header));
    m4_set(m4, "ABI", format("%d", ASYNC_STUB_ABI));
    m4_set_condition(m4, "IF_STUBS_ONLY", rendering->stubs_only);
    m4_set_condition(m4, "IF_MINDS_CPLUSPLUS", header->minds_cplusplus);
    m4_set_condition(m4, "IF_COUNTS", has_counts(header));
    m4_set_condition(m4, "IF_SETTINGS", rendering->settings != NULL);
    if (rendering->settings) {
        /* An absolute path would make the output depend on where it was built. */
        const char *name = rendering->settings->name;
        m4_set(m4, "SETTINGS_NAME", literal_of(*name == '/' ? base_name(name) : name));
        m4_set(m4, "SETTINGS_PIECES", settings_pieces(rendering->settings));
    }
}

static int export_rank(const struct function *function)
{
    if (!function->visibility)
        return 1;
    return strcmp(function->visibility, "hidden") == 0 ? 0 : 2;
}

/* Any stub will do, so long as everyone who can use the header can link to it. */
static const struct function *anchor_of(const struct header *header)
{
    const struct function *anchor = NULL;
    bool has_proxy = false;
    for (size_t i = header->functions.count; i-- > 0;) {
        const struct function *function = header->functions.items[i];
        has_proxy |= function_is_proxied(function);
        if (!anchor || export_rank(function) >= export_rank(anchor))
            anchor = function;
    }
    return has_proxy ? anchor : NULL;
}

static void render_warnings(struct m4 *m4, const struct header *header)
{
    bool any = false;
    for (size_t i = 0; i < header->functions.count; i++) {
        const struct function *function = header->functions.items[i];
        if (function_is_proxied(function))
            continue;
        if (!any)
            m4_expand(m4, "BEGIN_WARNINGS");
        any = true;
        render_name(m4, function);
        m4_expand(m4, "WARNING");
    }
    if (any)
        m4_expand(m4, "END_WARNINGS");
}

bool render_header(const struct header *header, const struct rendering *rendering,
                   struct text streams[STREAMS])
{
    struct m4 m4 = {0};
    m4_begin(&m4);
    set_fields(&m4, header, rendering);
    m4_expand(&m4, "BEGIN_FILES");
    for (size_t i = 0; i < header->functions.count; i++) {
        struct function *function = header->functions.items[i];
        render_function(&m4, header, function,
                        !rendering->stubs_only && function_is_proxied(function));
    }
    if (!rendering->stubs_only) {
        const struct function *anchor = anchor_of(header);
        if (anchor) {
            render_name(&m4, anchor);
            m4_expand(&m4, "ANCHOR");
        }
        render_warnings(&m4, header);
    }
    m4_expand(&m4, "END_FILES");
    return m4_run(&m4, streams);
}
