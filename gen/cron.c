/* The command that prints when a cron expression fires. */
#include "commands.h"

#include "base/report.h"
#include "settings/cron.h"
#include "settings/quantity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_COUNT = 5,
    MAX_COUNT = 1000000
};

static const int64_t end_of_9999 = INT64_C(253402300799);

static bool read_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    return async__parse_integer(async__span(text), number) == QUANTITY_OK && *number >= least &&
           *number <= most;
}

static void print_firing(int64_t instant)
{
    struct tm local;
    char text[128];
    if (!localtime_r(&(time_t){(time_t)instant}, &local) ||
        !strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %Z", &local))
        text[0] = '\0';
    printf("%" PRId64 " %s\n", instant, text);
}

int cron_command(const struct options *options)
{
    if (options->files.count != 1)
        return usage_error("cron takes one expression, in quotes, as in '0 30 2 * * MON-FRI'");
    int64_t instant = time(NULL), count = DEFAULT_COUNT;
    const char *after = options->after;
    if (after && (*after != '@' || !read_number(after + 1, 0, end_of_9999, &instant)))
        return usage_error("--after needs '@' and the seconds since 1970, as in @1800000000");
    if (options->count && !read_number(options->count, 1, MAX_COUNT, &count))
        return usage_error("--count needs a number from 1 to 1000000");

    const char *expression = options->files.items[0];
    struct cron cron;
    struct cron_error error;
    if (!async__cron_parse(expression, strlen(expression), &cron, &error)) {
        report_error(NOWHERE, "'%.100s' is not a cron expression: %s", expression, error.text);
        return EXIT_FAILURE;
    }
    for (; count && !ferror(stdout); count--) {
        instant = async__cron_next(&cron, instant);
        if (instant == INT64_MAX)
            break;
        print_firing(instant);
    }
    return EXIT_SUCCESS;
}
