#include "jobs/options.h"

#include "jobs/report.h"
#include "os/micros.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_DURATION (SECOND * 86400 * 36500)

static const struct option long_options[] = {
    {"store", required_argument, NULL, OPTION_STORE},
    {"wait", required_argument, NULL, OPTION_WAIT},
    {"json", no_argument, NULL, OPTION_JSON},
    {"executor", required_argument, NULL, OPTION_EXECUTOR},
    {"function", required_argument, NULL, OPTION_FUNCTION},
    {"state", required_argument, NULL, OPTION_STATE},
    {"older-than", required_argument, NULL, OPTION_OLDER_THAN},
    {"limit", required_argument, NULL, OPTION_LIMIT},
    {"all", no_argument, NULL, OPTION_ALL},
    {"from", required_argument, NULL, OPTION_FROM},
    {"help", no_argument, NULL, OPTION_HELP},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0}};

const char *option_name(unsigned bits)
{
    const struct option *option = long_options;
    while (option->name && !(bits & (unsigned)option->val))
        option++;
    return option->name;
}

/* Moves `*text` past the digits that it starts with. False if there are none, or too many. */
static bool take_number(const char **text, int64_t *number)
{
    if (**text < '0' || **text > '9')
        return false;
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0;
}

/* Moves `*text` past a unit of time, and returns its length in microseconds; or 0. */
static int64_t take_unit(const char **text)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"ms", MILLISECOND},
                 {"s", SECOND},
                 {"m", 60 * SECOND},
                 {"h", 3600 * SECOND},
                 {"d", 86400 * SECOND}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncmp(*text, units[i].name, strlen(units[i].name)) == 0) {
            *text += strlen(units[i].name);
            return units[i].length;
        }
    }
    return 0;
}

static bool read_duration(unsigned option, const char *value, int64_t *duration)
{
    *duration = 0;
    for (const char *rest = strcmp(value, "0") == 0 ? "" : value; *rest;) {
        int64_t count, unit;
        if (!take_number(&rest, &count) || !(unit = take_unit(&rest)))
            return report_usage("--%s: '%s' is not a duration, such as 500ms, 90s, 1h30m or 7d",
                                option_name(option), quotable(value));
        if (count > (LONGEST_DURATION - *duration) / unit)
            return report_usage("--%s may be at most 36500d", option_name(option));
        *duration += count * unit;
    }
    return true;
}

static bool read_number(unsigned option, const char *value, int64_t least, int64_t most,
                        int64_t *number)
{
    const char *rest = value;
    if (take_number(&rest, number) && !*rest && *number >= least && *number <= most)
        return true;
    return report_usage("--%s: '%s' is not a whole number from %" PRId64 " to %" PRId64,
                        option_name(option), quotable(value), least, most);
}

static bool add_states(const char *value, unsigned *states)
{
    char *copy = allocated(strdup(value)), *rest = copy;
    bool is_valid = true;
    while (rest && is_valid) {
        const char *name = strsep(&rest, ",");
        enum call_state state = async__call_state_named(name);
        if (state != CALL_UNKNOWN)
            *states |= 1U << state;
        else if (strcmp(name, "live") == 0)
            *states |= LIVE_STATES;
        else
            is_valid = report_usage("--state: '%s' is not a list of new, delayed, blocked, ready, "
                                    "running, retrying, live, succeeded, cancelled or dead",
                                    quotable(value));
    }
    free(copy);
    return is_valid;
}

static bool read_value(unsigned option, const char *value, struct options *options)
{
    /* An empty or repeated value could make a command change other calls than the user meant. */
    if (!*value)
        return report_usage("the value of --%s is empty", option_name(option));
    if (option != OPTION_STATE && (options->given & option))
        return report_usage("--%s is given twice", option_name(option));

    int64_t number = 0;
    bool is_valid = true;
    switch (option) {
    case OPTION_STORE:
        options->store = value;
        break;
    case OPTION_EXECUTOR:
        options->filter.executor = value;
        break;
    case OPTION_FUNCTION:
        options->filter.function = value;
        break;
    case OPTION_STATE:
        return add_states(value, &options->filter.states);
    case OPTION_OLDER_THAN:
        return read_duration(option, value, &options->filter.older_than);
    case OPTION_WAIT:
        return read_duration(option, value, &options->wait);
    case OPTION_LIMIT:
        is_valid = read_number(option, value, 1, INT32_MAX, &number);
        options->limit = (size_t)number;
        break;
    case OPTION_FROM:
        is_valid = read_number(option, value, 0, STORE_FORMAT, &number);
        options->from = (unsigned)number;
        break;
    }
    return is_valid;
}

/* getopt_long's own messages would repeat the value of a misspelt --store=, with its password. */
static bool refuse_option(int found, const char *word)
{
    if (found == ':')
        return report_usage("--%s needs a value", option_name((unsigned)optopt));
    if (optopt >= OPTION_STORE)
        return report_usage("--%s takes no value", option_name((unsigned)optopt));
    if (optopt)
        return report_usage("there is no option -%c", optopt);
    return report_usage("there is no option %.*s", (int)strcspn(word, "=: "), word);
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(first, second);
}

static void drop_repeated_operands(struct options *options)
{
    void *seen = NULL;
    size_t count = 0;
    for (size_t i = 0; i < options->operand_count; i++) {
        const char *word = options->operands[i];
        if (*(const char **)allocated(tsearch(word, &seen, compare_words)) == word)
            options->operands[count++] = word;
    }
    options->operand_count = count;
    for (size_t i = 0; i < count; i++)
        tdelete(options->operands[i], &seen, compare_words);
}

static void add_word(struct options *options, const char *word)
{
    if (options->command)
        options->operands[options->operand_count++] = word;
    else
        options->command = word;
}

bool options_parse(int argc, char **argv, struct options *options)
{
    *options = (struct options){.operands = allocated(calloc((size_t)argc + 1, sizeof(char *))),
                                .store = getenv("ASYNC_JOBS_STORE"),
                                .limit = SIZE_MAX,
                                .wait = 10 * SECOND};
    /* The "-" lets options follow words, even with POSIXLY_CORRECT in the environment. */
    for (int found; (found = getopt_long(argc, argv, "-:h", long_options, NULL)) != -1;) {
        if (found == '?' || found == ':')
            return refuse_option(found, argv[optind - 1]);
        if (found == 1) {
            add_word(options, optarg);
            continue;
        }
        unsigned option = found == 'h' ? OPTION_HELP : (unsigned)found;
        if (optarg && !read_value(option, optarg, options))
            return false;
        options->given |= option;
    }
    while (optind < argc)
        add_word(options, argv[optind++]);
    drop_repeated_operands(options);
    return true;
}
