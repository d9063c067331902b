#include "base/report.h"
#include "check/check.h"
#include "commands.h"

#include <asyncgen/base.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: asyncgen -o DIR [OPTION]... HEADER... [-- FLAGS]\n"
    "       asyncgen list [--settings FILE] [--stubs-only] HEADER... [-- FLAGS]\n"
    "       asyncgen check [OPTION]... SOURCE... [-- FLAGS]\n"
    "       asyncgen check [OPTION]... compile_commands.json [-- FLAGS]\n"
    "       asyncgen settings FILE\n"
    "       asyncgen cron [--after @SECONDS] [--count N] EXPRESSION\n"
    "\n"
    "Writes NAME.async.h, NAME.async.c and NAME.impl.h for the marked functions of each\n"
    "NAME.h. FLAGS are the compiler flags, such as -I and -D, that the headers need.\n"
    "\n"
    "  -o, --output DIR     write into DIR, making it if need be\n"
    "      --settings FILE  declare the executors; the text travels in the generated code\n"
    "      --depfile FILE   write what the outputs depend on, in Make's syntax\n"
    "      --stamp FILE     touch FILE, and make it the depfile's target; Make needs this,\n"
    "                       because an output that would not change is not written\n"
    "      --database FILE  take the flags of NAME.async.c from this compile_commands.json\n"
    "      --objects DIR    use only its commands that write an object file into DIR\n"
    "      --stubs-only     for code you do not own: no proxies and no NAME.impl.h\n"
    "      --submit-only    for a program that stores durable calls and has no bodies for them\n"
    "  -h, --help           print this text\n"
    "      --version        print the version\n"
    "\n"
    "  list      print each marked function, its executor, arguments and policies\n"
    "  check     report calls that bypass a proxy; see asyncgen check --help\n"
    "  settings  print the effective settings, with the environment's applied\n"
    "  cron      print when an expression next fires: seconds since 1970, then local time\n";

/* The first is the one that runs if the command line names none. */
static const struct subcommand {
    const char *name;
    int (*run)(const struct options *options);
    const char *help;
    const char *options; /* those that it takes, each followed by a space */
} subcommands[] = {
    {"generating", generate_command, help,
     "--output --settings --depfile --stamp --database --objects --stubs-only --submit-only -- "},
    {"list", list_command, help, "--settings --stubs-only -- "},
    {"check", check_command, check_help, "--werror --settings --database --objects -- "},
    {"settings", settings_command, help, ""},
    {"cron", cron_command, help, "--after --count "},
};

static int dispatch(int argc, char **argv)
{
    const struct subcommand *command = subcommands;
    for (size_t i = 1; argc > 1 && i < COUNT_OF(subcommands); i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            command = &subcommands[i];

    struct options options = {0};
    int skipped = command != subcommands;
    if (!options_parse(argc - skipped, argv + skipped, &options))
        return EXIT_USAGE;
    if (options.help || options.version) {
        (void)fputs(options.help ? command->help : "asyncgen " ASYNC_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < options.given.count; i++) {
        const char *name = options.given.items[i];
        if (!strstr(command->options, format("--%s ", name)))
            return usage_error(format("%s does not take %s", command->name,
                                      *name ? format("--%s", name) : "compiler flags"));
    }
    return command->run(&options);
}

int main(int argc, char **argv)
{
    /* So that a file size limit is a failed write, and m4's status is kept for us. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);

    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_error(NOWHERE, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    memory_release();
    return status;
}
