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

static int dispatch(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    int (*command)(const struct options *) = generate_command;
    if (strcmp(word, "list") == 0)
        command = list_command;
    else if (strcmp(word, "check") == 0)
        command = check_command;
    else if (strcmp(word, "settings") == 0)
        command = settings_command;
    else if (strcmp(word, "cron") == 0)
        command = cron_command;

    struct options options = {0};
    int skipped = command != generate_command;
    if (!options_parse(argc - skipped, argv + skipped, &options))
        return EXIT_USAGE;
    if (options.werror && command != check_command)
        return usage_error("only check takes --werror");
    if (options.submit_only && command != generate_command)
        return usage_error(format("%s does not take --submit-only", word));
    if ((options.after || options.count) && command != cron_command)
        return usage_error("only cron takes --after and --count");
    if (!options.help && !options.version)
        return command(&options);
    const char *text = command == check_command ? check_help : help;
    (void)fputs(options.help ? text : "asyncgen " ASYNC_VERSION "\n", stdout);
    return EXIT_SUCCESS;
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
