/*
 * A settings file's text, into drafts. inih splits keys from values, and is fed by a line reader
 * that keeps from it what it would silently misread: indentation (a continued value), long lines
 * (split in two), trailing '#' comments (kept in the value) and headings (cut short, and never
 * reported if the section is empty). Its option variables belong to the host, and are left alone.
 */
#include "layers.h"

#include "unknown.h"
#include "yaml.h"

#include <ini.h>
#include <string.h>

struct parser {
    struct drafts *drafts;
    struct span rest;
    struct place place;
    struct span awaited; /* the line that inih has and has not yet called back for */
    enum {
        BEFORE_SECTIONS,
        IN_SECTION,
        IN_BAD_SECTION
    } state;
    size_t section; /* an index into the drafts */
};

static struct draft *section_draft(const struct parser *parser)
{
    return parser->state == IN_SECTION ? &parser->drafts->items[parser->section] : NULL;
}

static void spoil(struct draft *draft)
{
    if (draft)
        draft->broken = true;
}

static void open_section(struct parser *parser, struct span line)
{
    struct drafts *drafts = parser->drafts;
    parser->state = IN_BAD_SECTION;
    const char *close = memchr(line.at, ']', line.length);
    size_t end = close ? (size_t)(close - line.at) : 0;
    if (!close || async__comment_start(async__span_from(line, end + 1))) {
        async__report(drafts->report, parser->place, "expected '[name]', not '%.*s'",
                      SPAN_SHOWN(line));
        return;
    }
    struct span name = async__span_trim((struct span){line.at + 1, end - 1});
    struct draft *draft = async__draft_declare(drafts, name, parser->place);
    if (!draft)
        return;
    if (draft->section_source == drafts->source) {
        async__report(drafts->report, parser->place,
                      "duplicate section: [%s] already began at line %u", draft->name,
                      draft->section_line);
        spoil(draft);
        return;
    }
    draft->section_source = drafts->source;
    draft->section_line = parser->place.line;
    parser->state = IN_SECTION;
    parser->section = (size_t)(draft - drafts->items);
}

static char *feed_inih(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    struct report *report = parser->drafts->report;
    if (parser->awaited.length) {
        async__report(report, parser->place, "expected 'key = value', not '%.*s'",
                      SPAN_SHOWN(parser->awaited));
        spoil(section_draft(parser));
        parser->awaited.length = 0;
    }
    size_t limit = size > SETTINGS_MAX_LINE + 2 ? SETTINGS_MAX_LINE : (size_t)size - 2;
    while (parser->rest.length && !report->full) {
        struct span line = async__take_line(&parser->rest);
        parser->place.line++;
        if (!line.length)
            continue;
        if (memchr(line.at, '\0', line.length)) {
            async__report(report, parser->place, "a NUL byte; save the file as UTF-8 text");
            return NULL;
        }
        if (line.at[0] == '[') {
            open_section(parser, line);
        } else if (line.length > limit) {
            async__report(report, parser->place,
                          "the line is longer than %zu bytes, not counting a comment", limit);
            spoil(section_draft(parser));
        } else {
            parser->awaited = line;
            snprintf(buffer, (size_t)size, "%.*s\n", (int)line.length, line.at);
            return buffer;
        }
    }
    return NULL;
}

/* Finds the executor that a key's name is about, and the key; or reports and returns NULL. */
static const struct key *look_up(struct parser *parser, struct span name, struct draft **draft)
{
    struct report *report = parser->drafts->report;
    bool spring = async__is_spring_property(name);
    const char *dot = memrchr(name.at, '.', name.length);
    if (spring) {
        *draft = &parser->drafts->items[0];
    } else if (dot) {
        struct span executor = {name.at, (size_t)(dot - name.at)};
        name = async__span_from(name, executor.length + 1);
        *draft = async__draft_declare(parser->drafts, executor, parser->place);
    } else {
        *draft = section_draft(parser);
        if (parser->state == BEFORE_SECTIONS)
            async__report(report, parser->place,
                          "'%.*s' belongs to no executor; put it under a heading such as [default]",
                          SPAN_SHOWN(name));
    }
    if (!*draft)
        return NULL;
    const struct key *key = spring ? async__key_find_spring(name) : async__key_find(name);
    if (!key && spring)
        async__report_unknown_property(report, parser->place, name);
    else if (!key)
        async__report_unknown_key(report, parser->place, name, NULL);
    return key;
}

/* Takes the quotes off a value; or reports what is wrong with it and returns false. */
static bool unquote(const struct parser *parser, const struct key *key, struct span *value)
{
    if (!value->length) {
        async__report(parser->drafts->report, parser->place, "%s has no value", key->name);
        return false;
    }
    if (value->at[0] != '"' && value->at[0] != '\'')
        return true;
    if (value->length < 2 || value->at[value->length - 1] != value->at[0]) {
        async__report(parser->drafts->report, parser->place, "%s: %.*s has no closing quote",
                      key->name, SPAN_SHOWN(*value));
        return false;
    }
    *value = (struct span){value->at + 1, value->length - 2};
    return true;
}

static int take_pair(void *context, const char *section, const char *name, const char *text)
{
    struct parser *parser = context;
    (void)section;
    if (!name || !text || !*name)
        return 1; /* still awaited, so it is reported as malformed */
    parser->awaited.length = 0;

    struct draft *draft;
    const struct key *key = look_up(parser, async__span_trim(async__span(name)), &draft);
    struct span value = async__span_trim(async__span(text));
    if (key && unquote(parser, key, &value))
        async__draft_set(parser->drafts, draft, key, value, parser->place);
    else
        spoil(draft);
    return 1;
}

void async__read_ini(struct drafts *drafts, const struct settings_source *source, enum layer layer)
{
    struct parser parser = {
        .drafts = drafts,
        .rest = {source->text, source->length},
        .place = {source->name, 0, layer},
    };
    drafts->source++;
    bool is_too_large = source->length > SETTINGS_MAX_FILE;
    parser.place.line = is_too_large ? 0 : async__yaml_line(parser.rest);
    if (is_too_large)
        async__report(drafts->report, parser.place, "the settings are larger than 1 MB");
    else if (parser.place.line)
        async__report(drafts->report, parser.place,
                      "this is YAML, which is not supported; write each key in full on a line of "
                      "its own, as in 'mail.core-pool-size = 8' or "
                      "'spring.task.execution.pool.core-size = 8'");
    else if (ini_parse_stream(feed_inih, &parser, take_pair, &parser) < 0)
        async__report_no_memory(drafts->report, parser.place);
    else if (parser.awaited.length) /* the host told inih to stop at the first error */
        async__report(drafts->report, parser.place, "expected 'key = value'");
}
