#include "jobs/calls.h"

#include "jobs/record.h"
#include "jobs/table.h"
#include "jobs/text.h"

static const struct column columns[] = {{"ID", false, 64},       {"EXECUTOR", false, 64},
                                        {"FUNCTION", false, 64}, {"STATE", false, 20},
                                        {"CREATED", false, 32},  {"FAILURES", true, 20},
                                        {"CRASHES", true, 20},   {"MESSAGE", false, 60}};

struct printer {
    struct table *table; /* or NULL, to print all that is known of each call */
    bool is_json;
    size_t printed;
};

static void add_to_table(struct table *table, const struct call_row *call)
{
    struct short_text created = date_text(call->created), failures = count_text(call->failures),
                      crashes = count_text(call->crashes);
    table_add(table, (const char *[]){call->id, call->executor, call->function,
                                      async__call_state_name(call->state), created.text,
                                      failures.text, crashes.text, call->message});
}

static void print_record(const struct call_row *call, bool is_json)
{
    struct record record = {.is_json = is_json};
    record_text(&record, "id", text_of(call->id));
    record_text(&record, "executor", text_of(call->executor));
    record_text(&record, "function", text_of(call->function));
    record_text(&record, "state", text_of(async__call_state_name(call->state)));
    record_flag(&record, "cancel_requested", call->cancel_requested);
    record_text(&record, "key", text_of(call->key));
    record_number(&record, "priority", call->priority);
    record_date(&record, "created", call->created);
    record_date(&record, "due", call->due);
    record_date(&record, "ended", call->ended);
    record_text(&record, "worker", text_of(call->worker));
    record_number(&record, "failures", call->failures);
    record_number(&record, "crashes", call->crashes);
    if (call->code || is_json)
        record_number(&record, "code", call->code);
    record_text(&record, "message", text_of(call->message));
    record_text(&record, "arguments", call->arguments);
    record_text(&record, "result", call->result);
    record_end(&record);
}

static void print_call(void *context, const struct call_row *call)
{
    struct printer *printer = context;
    if (printer->table) {
        add_to_table(printer->table, call);
    } else {
        if (printer->printed && !printer->is_json)
            putchar('\n');
        print_record(call, printer->is_json);
    }
    printer->printed++;
}

static void ignore_call(void *context, const struct call_row *call)
{
    (void)context;
    (void)call;
}

/* A call that the filters leave out is no error, but an id that no call has is one. */
static bool list_by_id(struct client *client, const struct options *options,
                       struct printer *printer)
{
    bool found_all = true;
    struct call_filter filter = options->filter;
    for (size_t i = 0; i < options->operand_count && printer->printed < options->limit; i++) {
        size_t before = printer->printed;
        filter.id = options->operands[i];
        if (client_list(client, &filter, 1, print_call, printer) && printer->printed == before)
            found_all &= client_look_up(client, filter.id, ignore_call, NULL);
        if (client->has_failed)
            return false;
    }
    return found_all;
}

bool list_command(struct client *client, const struct options *options)
{
    struct printer printer = {.is_json = options->given & OPTION_JSON};
    if (!printer.is_json)
        printer.table = table_open(columns, sizeof columns / sizeof *columns);
    bool is_complete = options->operand_count ? list_by_id(client, options, &printer)
                                              : client_list(client, &options->filter,
                                                            options->limit, print_call, &printer);
    if (printer.table)
        table_close(printer.table, is_complete);
    return is_complete;
}

bool show_command(struct client *client, const struct options *options)
{
    struct printer printer = {.is_json = options->given & OPTION_JSON};
    for (size_t i = 0; i < options->operand_count && !client->has_failed; i++)
        client_look_up(client, options->operands[i], print_call, &printer);
    return !client->has_failed && printer.printed == options->operand_count;
}
