#include "options.h"

#include "base/report.h"

#include <getopt.h>
#include <string.h>

int usage_error(const char *cause)
{
    report_error(NOWHERE, "%s", cause);
    report_cure("see asyncgen --help");
    return EXIT_USAGE;
}

static bool refuse(const char *cause)
{
    usage_error(cause);
    return false;
}

static bool set_value(const char **value, const char *option)
{
    if (*value)
        return refuse(format("%s is given twice", option));
    *value = optarg;
    return true;
}

static bool set_path(const char **path, const char *option)
{
    return set_value(path, option) && (*optarg || refuse(format("%s needs a path", option)));
}

static bool take_option(int option, const char *typed, struct options *options)
{
    switch (option) {
    case 1:
        list_add(&options->files, optarg);
        return true;
    case 'o':
        return set_path(&options->output, "-o");
    case 's':
        return set_path(&options->settings, "--settings");
    case 'd':
        return set_path(&options->depfile, "--depfile");
    case 't':
        return set_path(&options->stamp, "--stamp");
    case 'b':
        return set_path(&options->database, "--database");
    case 'j':
        return set_path(&options->objects, "--objects");
    case 'a':
        return set_value(&options->after, "--after");
    case 'c':
        return set_value(&options->count, "--count");
    case 'S':
        options->stubs_only = true;
        return true;
    case 'U':
        options->submit_only = true;
        return true;
    case 'W':
        options->werror = true;
        return true;
    case 'h':
        options->help = true;
        return true;
    case 'V':
        options->version = true;
        return true;
    case ':':
        return refuse(
            format("%s needs a %s", typed, optopt == 'a' || optopt == 'c' ? "value" : "path"));
    default:
        return refuse(format("unknown option '%s'; compiler flags go after --", typed));
    }
}

bool options_parse(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},   {"settings", required_argument, NULL, 's'},
        {"depfile", required_argument, NULL, 'd'},  {"stamp", required_argument, NULL, 't'},
        {"database", required_argument, NULL, 'b'}, {"objects", required_argument, NULL, 'j'},
        {"after", required_argument, NULL, 'a'},    {"count", required_argument, NULL, 'c'},
        {"stubs-only", no_argument, NULL, 'S'},     {"submit-only", no_argument, NULL, 'U'},
        {"werror", no_argument, NULL, 'W'},         {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},        {NULL, 0, NULL, 0},
    };
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int i = own + 1; i < argc; i++)
        list_add(&options->arguments, argv[i]);
    if (options->arguments.count)
        list_add(&options->given, "");

    for (;;) {
        const char *typed = argv[optind];
        int option = getopt_long(own, argv, "-:o:h", known, NULL);
        if (option == -1)
            return !options->objects || options->database || refuse("--objects needs --database");
        if (!take_option(option, typed, options))
            return false;
        for (const struct option *entry = known; entry->name; entry++)
            if (entry->val == option)
                list_add(&options->given, (void *)entry->name);
    }
}
