#include "jobs/counts.h"

#include "jobs/record.h"
#include "jobs/report.h"
#include "jobs/table.h"
#include "jobs/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A store counts a NEW call as READY or DELAYED. */
static const enum call_state states[] = {CALL_READY,     CALL_BLOCKED, CALL_DELAYED,
                                         CALL_RETRYING,  CALL_RUNNING, CALL_SUCCEEDED,
                                         CALL_CANCELLED, CALL_DEAD};
enum {
    STATE_COUNT = sizeof states / sizeof *states,
    COLUMN_COUNT = STATE_COUNT + 3
};
static const struct column columns[COLUMN_COUNT] = {
    {"EXECUTOR", false, 64}, {"FUNCTION", false, 64}, {"READY", true, 20},
    {"BLOCKED", true, 20},   {"DELAYED", true, 20},   {"RETRYING", true, 20},
    {"RUNNING", true, 20},   {"SUCCEEDED", true, 20}, {"CANCELLED", true, 20},
    {"DEAD", true, 20},      {"OLDEST", true, 20}};

/* The sums for the function that the store has come to. */
struct tally {
    struct table *table;       /* NULL for JSON */
    char *executor, *function; /* NULL before the first */
    uint64_t calls[CALL_STORED_STATES];
    int64_t oldest;
};

static void print_as_json(const struct tally *tally)
{
    struct record record = {.is_json = true};
    record_text(&record, "executor", text_of(tally->executor));
    record_text(&record, "function", text_of(tally->function));
    for (size_t i = 0; i < STATE_COUNT; i++)
        record_number(&record, async__call_state_name(states[i]), (int64_t)tally->calls[states[i]]);
    record_number(&record, "oldest", tally->oldest);
    record_end(&record);
}

static void add_to_table(const struct tally *tally)
{
    struct short_text numbers[STATE_COUNT], oldest = age_text(tally->oldest);
    const char *cells[COLUMN_COUNT] = {tally->executor, tally->function};
    for (size_t i = 0; i < STATE_COUNT; i++) {
        numbers[i] = count_text(tally->calls[states[i]]);
        cells[2 + i] = numbers[i].text;
    }
    if (tally->calls[CALL_READY] || tally->calls[CALL_BLOCKED])
        cells[COLUMN_COUNT - 1] = oldest.text;
    table_add(tally->table, cells);
}

static void print_tally(const struct tally *tally)
{
    if (tally->table)
        add_to_table(tally);
    else
        print_as_json(tally);
}

static void clear_tally(struct tally *tally)
{
    free(tally->executor);
    free(tally->function);
    *tally = (struct tally){.table = tally->table};
}

static void add_count(void *context, const struct call_count *count)
{
    struct tally *tally = context;
    if (tally->executor && (strcasecmp(tally->executor, count->executor) != 0 ||
                            strcmp(tally->function, count->function) != 0)) {
        print_tally(tally);
        clear_tally(tally);
    }
    if (!tally->executor) {
        tally->executor = allocated(strdup(count->executor));
        tally->function = allocated(strdup(count->function));
    }
    if (count->state < CALL_STORED_STATES)
        tally->calls[count->state] += count->calls;
    if (count->oldest > tally->oldest)
        tally->oldest = count->oldest;
}

bool counts_command(struct client *client, const struct options *options)
{
    struct tally tally = {0};
    if (!(options->given & OPTION_JSON))
        tally.table = table_open(columns, COLUMN_COUNT);
    bool is_complete = client_count(client, &options->filter, add_count, &tally);
    if (is_complete && tally.executor)
        print_tally(&tally);
    clear_tally(&tally);
    if (tally.table)
        table_close(tally.table, is_complete);
    return is_complete;
}
