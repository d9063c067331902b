/*
 * Reads a settings file's text into drafts. inih splits keys from values, but it would silently
 * misread some lines, so feed_inih deals with these before inih sees them:
 *
 * - Indentation, which inih takes for the continuation of a value.
 * - A long line, which it splits in two. A store's address may be that long, so it is read here.
 * - A '#' comment after a value, which it keeps in the value.
 * - A heading, which it cuts short, and never reports if the section is empty.
 *
 * inih's option variables are left alone, because the program may be using inih too.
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
        IN_FUNCTION_SECTION,
        IN_BAD_SECTION
    } state;
    size_t section; /* an index into the executors' drafts, or into the functions' mentions */
};

static struct draft *section_draft(const struct parser *parser)
{
    return parser->state == IN_SECTION ? &parser->drafts->items[parser->section] : NULL;
}

static void mark_broken(struct draft *draft)
{
    if (draft)
        draft->broken = true;
}

static void open_function_section(struct parser *parser, struct span name)
{
    struct function_drafts *functions = &parser->drafts->functions;
    struct function_draft *draft = async__function_mention(functions, name, parser->place);
    if (!draft)
        return;
    if (draft->section_line) {
        async__report(functions->report, parser->place,
                      "duplicate section: [function %s] already began at line %u", draft->name,
                      draft->section_line);
        return;
    }
    draft->section_line = parser->place.line;
    parser->state = IN_FUNCTION_SECTION;
    parser->section = (size_t)(draft - functions->mentions.items);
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
    /* With no name after it, "function" is an executor's name like any other. */
    struct span function = name;
    if (async__same_letters(async__take_word(&function), "function") && function.length) {
        open_function_section(parser, async__span_trim(function));
        return;
    }
    struct draft *draft = async__draft_declare(drafts, name, parser->place);
    if (!draft)
        return;
    if (draft->section_source == drafts->source) {
        async__report(drafts->report, parser->place,
                      "duplicate section: [%s] already began at line %u", draft->name,
                      draft->section_line);
        mark_broken(draft);
        return;
    }
    draft->section_source = drafts->source;
    draft->section_line = parser->place.line;
    parser->state = IN_SECTION;
    parser->section = (size_t)(draft - drafts->items);
}

static void take_key(struct parser *parser, struct span name, struct span value);

/* Splits a line as inih would, and returns whether its key is "store" or "executor.store". */
static bool split_store_line(struct span line, struct span *name, struct span *value)
{
    size_t end = 0;
    while (end < line.length && line.at[end] != '=' && line.at[end] != ':')
        end++;
    if (end == line.length)
        return false;
    *name = async__span_trim((struct span){line.at, end});
    *value = async__span_trim(async__span_from(line, end + 1));
    const char *dot = async__span_last(*name, '.');
    const struct key *key =
        async__key_find(async__span_from(*name, dot ? (size_t)(dot + 1 - name->at) : 0));
    return key && key->field == FIELD_STORE;
}

/* In "store = /mnt/disk #2/jobs.db", what reads as a comment is the rest of the address. */
static bool comment_continues(const struct parser *parser, struct span line)
{
    const char *end = line.at + line.length;
    struct span comment = {end, (size_t)(parser->rest.at - end)};
    struct span word = async__take_word(&comment);
    return memchr(word.at, '/', word.length) || memchr(word.at, '@', word.length);
}

static void take_store_line(struct parser *parser, struct span line, struct span name,
                            struct span value)
{
    if (!comment_continues(parser, line)) {
        take_key(parser, name, value);
        return;
    }
    async__report(parser->drafts->report, parser->place,
                  "store: a '#' or ';' after a space begins a comment, which seems to cut the "
                  "value short; if it is a comment, put a space after that sign as well");
    mark_broken(section_draft(parser));
}

static char *feed_inih(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    struct report *report = parser->drafts->report;
    if (parser->awaited.length) {
        async__report(report, parser->place, "expected 'key = value', not '%.*s'",
                      SPAN_SHOWN(parser->awaited));
        mark_broken(section_draft(parser));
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
        struct span name, value;
        if (line.at[0] == '[') {
            open_section(parser, line);
        } else if (split_store_line(line, &name, &value)) {
            take_store_line(parser, line, name, value);
        } else if (line.length > limit) {
            async__report(report, parser->place,
                          "the line is longer than %zu bytes, not counting a comment", limit);
            mark_broken(section_draft(parser));
        } else {
            parser->awaited = line;
            snprintf(buffer, (size_t)size, "%.*s\n", (int)line.length, line.at);
            return buffer;
        }
    }
    return NULL;
}

/* Takes the quotes off a value; or reports what is wrong with it and returns false. */
static bool unquote(const struct parser *parser, const char *key, struct span *value)
{
    if (!value->length) {
        async__report(parser->drafts->report, parser->place, "%s has no value", key);
        return false;
    }
    if (value->at[0] != '"' && value->at[0] != '\'')
        return true;
    if (value->length < 2 || value->at[value->length - 1] != value->at[0]) {
        /* A comment may have cut off the '@' that would show a password for what it is. */
        struct span rest = *value, start;
        async__span_split(&rest, ':', &start);
        async__report(parser->drafts->report, parser->place, "%s: %.*s has no closing quote", key,
                      SPAN_SHOWN(start));
        return false;
    }
    *value = (struct span){value->at + 1, value->length - 2};
    return true;
}

static void set_key(struct parser *parser, struct draft *draft, const struct key *key,
                    struct span value)
{
    if (unquote(parser, key->name, &value))
        async__draft_set(parser->drafts, draft, key, value, parser->place);
    else
        mark_broken(draft);
}

static void set_policy(struct parser *parser, struct policy_draft *draft, const char *owner,
                       enum policy_field field, struct span value)
{
    struct policy_origin origin = {.place = parser->place, .source = parser->drafts->source};
    if (unquote(parser, async__policy_key_name(field), &value))
        async__policy_draft_set(draft, owner, field, value, origin, parser->drafts->report);
}

static void take_spring_property(struct parser *parser, struct span name, struct span value)
{
    struct draft *draft = &parser->drafts->items[0];
    const struct key *key = async__key_find_spring(name);
    if (key) {
        set_key(parser, draft, key, value);
    } else {
        async__report_unknown_property(parser->drafts->report, parser->place, name);
        mark_broken(draft);
    }
}

/* In these two, `draft` is NULL if its name was refused. */
static void take_for_executor(struct parser *parser, struct draft *draft, struct span name,
                              struct span value)
{
    if (!draft)
        return;
    const struct key *key = async__key_find(name);
    enum policy_field field = async__policy_key_find(name, POLICY_OF_EXECUTOR);
    if (key) {
        set_key(parser, draft, key, value);
    } else if (field != POLICY_FIELD_COUNT) {
        set_policy(parser, &draft->policy, draft->name, field, value);
    } else {
        async__report_unknown_key(parser->drafts->report, parser->place, name, NULL);
        mark_broken(draft);
    }
}

static void take_for_function(struct parser *parser, struct function_draft *draft, struct span name,
                              struct span value)
{
    if (!draft)
        return;
    enum policy_field field = async__policy_key_find(name, POLICY_OF_FUNCTION);
    if (field != POLICY_FIELD_COUNT)
        set_policy(parser, &draft->policy, draft->name, field, value);
    else
        async__report_unknown_function_key(parser->drafts->report, parser->place, name,
                                           draft->name);
}

/* The owner is "executor" or "function.name". */
static void take_flat_key(struct parser *parser, struct span owner, struct span name,
                          struct span value)
{
    struct drafts *drafts = parser->drafts;
    struct span function = owner, first;
    if (async__span_split(&function, '.', &first) && async__same_letters(first, "function"))
        take_for_function(parser,
                          async__function_mention(&drafts->functions, function, parser->place),
                          name, value);
    else
        take_for_executor(parser, async__draft_declare(drafts, owner, parser->place), name, value);
}

static void take_key(struct parser *parser, struct span name, struct span value)
{
    const char *dot = async__span_last(name, '.');
    struct span owner = {name.at, dot ? (size_t)(dot - name.at) : 0};
    if (async__is_spring_property(name))
        take_spring_property(parser, name, value);
    else if (dot)
        take_flat_key(parser, owner, async__span_from(name, owner.length + 1), value);
    else if (parser->state == IN_FUNCTION_SECTION)
        take_for_function(parser, &parser->drafts->functions.mentions.items[parser->section], name,
                          value);
    else if (parser->state == BEFORE_SECTIONS)
        async__report(parser->drafts->report, parser->place,
                      "'%.*s' belongs to no executor; put it under a heading such as [default]",
                      SPAN_SHOWN(name));
    else
        take_for_executor(parser, section_draft(parser), name, value);
}

static int take_pair(void *context, const char *section, const char *key, const char *text)
{
    struct parser *parser = context;
    (void)section;
    if (!key || !text || !*key)
        return 1; /* still awaited, so it is reported as malformed */
    parser->awaited.length = 0;
    take_key(parser, async__span_trim(async__span(key)), async__span_trim(async__span(text)));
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
    else if (parser.awaited.length) /* the program told inih to stop at the first error */
        async__report(drafts->report, parser.place, "expected 'key = value'");
    async__functions_bind(&drafts->functions, drafts->source);
}
