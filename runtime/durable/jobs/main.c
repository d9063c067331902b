/* asyncgen-jobs: looks at and changes the durable calls in a store. It starts no runtime. */
#include "jobs/calls.h"
#include "jobs/change.h"
#include "jobs/counts.h"
#include "jobs/report.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: asyncgen-jobs counts [FILTER]...\n"
    "       asyncgen-jobs list [FILTER]... [ID]...\n"
    "       asyncgen-jobs show ID...\n"
    "       asyncgen-jobs retry|cancel|purge [FILTER]... [ID]...\n"
    "       asyncgen-jobs schema sqlite|postgresql [--from FORMAT]\n"
    "\n"
    "Looks at and changes the durable calls in a store.\n"
    "\n"
    "  counts  print how many calls of each function are in each state\n"
    "  list    print a line for each call, in the store's order\n"
    "  show    print all that is stored of a call\n"
    "  retry   run dead calls again; by id or --state, also cancelled, retrying and delayed ones\n"
    "  cancel  cancel live calls, and ask running ones to stop\n"
    "  purge   remove succeeded and cancelled calls; by id or --state, also dead ones\n"
    "  schema  print the SQL that creates the tables, or migrates them from an older format\n"
    "\n"
    "Filters:\n"
    "      --executor NAME\n"
    "      --function NAME\n"
    "      --state STATE,...      new, delayed, blocked, ready, running, retrying, or live for\n"
    "                             those six; succeeded, cancelled, dead\n"
    "      --older-than DURATION  ended that long ago or, if live, made that long ago: 90s, 7d\n"
    "      --limit N              only the first N calls; not for counts\n"
    "\n"
    "Options:\n"
    "      --store STORE          an SQLite file or a postgresql:// URL; by default, the value\n"
    "                             of ASYNC_JOBS_STORE, which keeps a password out of `ps`\n"
    "      --all                  let retry, cancel or purge run with no id or filter\n"
    "      --json                 print one JSON object a line\n"
    "      --wait DURATION        how long to wait for a busy store; by default, 10s\n"
    "  -h, --help                 print this text\n"
    "      --version              print the version\n";

static bool has_no_ids(const struct options *options)
{
    return !options->operand_count || report_usage("%s takes no ids", options->command);
}

static bool has_ids(const struct options *options)
{
    return options->operand_count || report_usage("%s needs the id of a call", options->command);
}

static bool names_a_kind(const struct options *options)
{
    return (options->operand_count == 1 && (strcmp(options->operands[0], "sqlite") == 0 ||
                                            strcmp(options->operands[0], "postgresql") == 0)) ||
           report_usage("schema needs one word after it: sqlite or postgresql");
}

static bool print_schema(const struct options *options)
{
    const struct store_kind *kind = &async__sqlite_store;
    if (strcmp(options->operands[0], "postgresql") == 0) {
#ifdef WITH_POSTGRESQL
        kind = &async__postgresql_store;
#else
        return report_error("asyncgen-jobs was built without PostgreSQL");
#endif
    }
    kind->print_schema(stdout, options->from);
    return true;
}

enum {
    LIST_OPTIONS = STORE_OPTIONS | FILTER_OPTIONS | OPTION_LIMIT
};

static const struct command {
    const char *name;
    unsigned options;
    bool (*is_well_formed)(const struct options *options); /* or NULL */
    /* It has one of these two. */
    bool (*run_on_store)(struct client *client, const struct options *options);
    bool (*run_alone)(const struct options *options);
} commands[] = {{"counts", STORE_OPTIONS | FILTER_OPTIONS, has_no_ids, counts_command, NULL},
                {"list", LIST_OPTIONS, NULL, list_command, NULL},
                {"show", STORE_OPTIONS, has_ids, show_command, NULL},
                {"retry", LIST_OPTIONS | OPTION_ALL, change_is_well_formed, change_command, NULL},
                {"cancel", LIST_OPTIONS | OPTION_ALL, change_is_well_formed, change_command, NULL},
                {"purge", LIST_OPTIONS | OPTION_ALL, change_is_well_formed, change_command, NULL},
                {"schema", OPTION_FROM, names_a_kind, NULL, print_schema}};

static bool fits(const struct command *command, const struct options *options)
{
    unsigned extra = options->given & ~command->options;
    if (extra)
        return report_usage("%s does not take --%s", command->name, option_name(extra));
    if (command->is_well_formed && !command->is_well_formed(options))
        return false;
    if (command->run_on_store && !(options->store && *options->store))
        return report_usage("name the store with --store or ASYNC_JOBS_STORE");
    return true;
}

static bool run(const struct command *command, const struct options *options)
{
    if (command->run_alone)
        return command->run_alone(options);
    struct client client;
    if (!client_open(&client, options->store, options->wait))
        return false;
    bool has_succeeded = command->run_on_store(&client, options);
    client_close(&client);
    return has_succeeded;
}

static int dispatch(const struct options *options)
{
    if (options->given & (OPTION_HELP | OPTION_VERSION)) {
        fputs(options->given & OPTION_HELP ? help : "asyncgen-jobs " ASYNC_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    if (!options->command) {
        report_usage("give a command, such as counts or list");
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(options->command, commands[i].name) != 0)
            continue;
        if (!fits(&commands[i], options))
            return EXIT_USAGE;
        return run(&commands[i], options) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    report_usage("there is no command '%s'", quotable(options->command));
    return EXIT_USAGE;
}

/*
 * If standard output were closed, a file or socket of the store would get its number, and then our
 * output. A descriptor that is open only for reading holds the place, and writes to it still fail.
 */
static bool reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return report_error("cannot open /dev/null: %s", strerror(errno));
    return true;
}

int main(int argc, char **argv)
{
    if (!reserve_standard_descriptors())
        return EXIT_FAILURE;
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on the size of files is a failed write */

    struct options options;
    int status = options_parse(argc, argv, &options) ? dispatch(&options) : EXIT_USAGE;
    free(options.operands);

    /* An earlier write's errno is gone by now. */
    const char *cause = fflush(stdout) != 0 ? strerror(errno) : "a write failed";
    if (ferror(stdout)) {
        report_error("cannot write to standard output: %s", cause);
        return EXIT_FAILURE;
    }
    return status;
}
