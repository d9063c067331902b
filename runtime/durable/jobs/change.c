#include "jobs/change.h"

#include "jobs/record.h"
#include "jobs/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct action {
    const char *command, *done;
    enum store_change change;
    const char *described; /* the states of the calls that it can change, in words */
    unsigned usual_states; /* of the calls that it changes when no id or state is named */
};

static const struct action actions[] = {
    {"retry", "retried", CHANGE_RETRY, "dead, cancelled, retrying or delayed", 1U << CALL_DEAD},
    {"cancel", "cancelled", CHANGE_CANCEL, "live", LIVE_STATES},
    {"purge", "purged", CHANGE_PURGE, "succeeded, cancelled or dead",
     1U << CALL_SUCCEEDED | 1U << CALL_CANCELLED}};

static const struct action *action_of(const struct options *options)
{
    const struct action *action = actions;
    while (strcmp(action->command, options->command) != 0)
        action++;
    return action;
}

static struct call_filter filter_of(const struct options *options)
{
    const struct action *action = action_of(options);
    struct call_filter filter = options->filter;
    filter.states = filter.states || options->operand_count
                        ? states_to_change(action->change, filter.states)
                        : action->usual_states;
    return filter;
}

bool change_is_well_formed(const struct options *options)
{
    if (!options->operand_count && !(options->given & (FILTER_OPTIONS | OPTION_ALL)))
        return report_usage(
            "say which calls to %s: give ids, a filter such as --function, or --all",
            options->command);
    if (!filter_of(options).states)
        return report_usage("--state: %s takes only calls that are %s", options->command,
                            action_of(options)->described);
    return true;
}

static void note_state(void *state, const struct call_row *call)
{
    *(enum call_state *)state = call->state;
}

static void explain_unchanged(struct client *client, const struct options *options, const char *id)
{
    const struct action *action = action_of(options);
    enum call_state state = CALL_UNKNOWN;
    if (!client_look_up(client, id, note_state, &state))
        return;
    const char *name = async__call_state_name(state);
    if (!states_to_change(action->change, 1U << state))
        report_error("call %s is %s, and %s takes only calls that are %s", id, name,
                     action->command, action->described);
    else if (options->given & FILTER_OPTIONS)
        report_error("call %s is %s, and does not match the filters", id, name);
    else
        report_error("call %s is %s, and was not %s", id, name, action->done);
}

static bool change_by_id(struct client *client, const struct options *options, uint64_t *changed)
{
    struct call_filter filter = filter_of(options);
    bool changed_all = true;
    for (size_t i = 0; i < options->operand_count && *changed < options->limit; i++) {
        uint64_t before = *changed;
        filter.id = options->operands[i];
        if (client_change(client, action_of(options)->change, &filter, changed) &&
            *changed == before) {
            explain_unchanged(client, options, filter.id);
            changed_all = false;
        }
        if (client->has_failed)
            return false;
    }
    return changed_all;
}

struct id_list {
    char **ids;
    size_t count, capacity;
};

static void add_id(void *context, const struct call_row *call)
{
    struct id_list *list = context;
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 16;
        list->ids = allocated(realloc(list->ids, list->capacity * sizeof *list->ids));
    }
    list->ids[list->count++] = allocated(strdup(call->id));
}

/* Each change repeats the filter, so a call that has moved on since it was listed is left alone. */
static bool change_the_first(struct client *client, const struct options *options,
                             uint64_t *changed)
{
    struct call_filter filter = filter_of(options);
    struct id_list list = {0};
    client_list(client, &filter, options->limit, add_id, &list);
    for (size_t i = 0; i < list.count; i++) {
        filter.id = list.ids[i];
        if (!client->has_failed)
            client_change(client, action_of(options)->change, &filter, changed);
        free(list.ids[i]);
    }
    free(list.ids);
    return !client->has_failed;
}

static void print_total(const struct options *options, uint64_t changed)
{
    const char *done = action_of(options)->done;
    if (options->given & OPTION_JSON) {
        struct record record = {.is_json = true};
        record_number(&record, done, (int64_t)changed);
        record_end(&record);
    } else {
        printf("%s %" PRIu64 " call%s\n", done, changed, changed == 1 ? "" : "s");
    }
}

bool change_command(struct client *client, const struct options *options)
{
    struct call_filter filter = filter_of(options);
    uint64_t changed = 0;
    bool is_complete;
    if (options->operand_count)
        is_complete = change_by_id(client, options, &changed);
    else if (options->given & OPTION_LIMIT)
        is_complete = change_the_first(client, options, &changed);
    else
        is_complete = client_change(client, action_of(options)->change, &filter, &changed);
    if (changed || !client->has_failed)
        print_total(options, changed);
    return is_complete;
}
