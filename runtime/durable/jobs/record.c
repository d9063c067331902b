#include "jobs/record.h"

#include "jobs/text.h"

#include <inttypes.h>

static void begin_value(struct record *record, const char *name)
{
    if (record->is_json)
        printf("%c\"%s\":", record->has_begun ? ',' : '{', name);
    else
        printf("%s%-18s", record->has_begun ? "\n" : "", name);
    record->has_begun = true;
}

void record_text(struct record *record, const char *name, struct stored_text text)
{
    if (!text.bytes && !record->is_json)
        return;
    begin_value(record, name);
    if (record->is_json)
        write_json_string(stdout, text);
    else
        write_for_terminal(stdout, text, SIZE_MAX);
}

void record_number(struct record *record, const char *name, int64_t number)
{
    begin_value(record, name);
    printf("%" PRId64, number);
}

void record_flag(struct record *record, const char *name, bool flag)
{
    if (!flag && !record->is_json)
        return;
    begin_value(record, name);
    fputs(flag ? "true" : "false", stdout);
}

void record_date(struct record *record, const char *name, int64_t date)
{
    if (date && record->is_json)
        record_number(record, name, date);
    else
        record_text(record, name, text_of(date ? date_text(date).text : NULL));
}

void record_end(const struct record *record)
{
    puts(record->is_json ? "}" : "");
}
