#include "check/check.h"

#include "base/file.h"
#include "check/findings.h"
#include "compilations.h"
#include "flags/flag.h"
#include "inputs.h"
#include "read/database.h"
#include "read/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char check_help[] =
    "Usage: asyncgen check [OPTION]... SOURCE... [-- FLAGS]\n"
    "       asyncgen check [OPTION]... compile_commands.json [-- FLAGS]\n"
    "\n"
    "Reports each use of a marked function that silently runs on the caller. Run it\n"
    "after generating. FLAGS are the compiler flags, such as -I and -D, that the sources\n"
    "need; with a database they are added to every command.\n"
    "\n"
    "      --werror         findings are errors, and the exit status is 1\n"
    "      --settings FILE  the sources are the whole program, so a [function NAME] section\n"
    "                       of FILE is an error if none of them marks NAME\n"
    "      --database FILE  take each source's flags from this compile_commands.json\n"
    "      --objects DIR    use only its commands that write an object file into DIR\n"
    "  -h, --help           print this text\n"
    "\n"
    "A source that cannot be read or does not compile is always an error.\n";

/* False if the build has not made the source yet. It leaves the working folder changed. */
static bool add_command(struct program *program, struct command *command, struct list more_flags)
{
    const char *path = command_path(command, command->source);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        report_note(IN_FILE(path), "not checked, because it does not exist");
        return false;
    }
    if (!check_readable(path))
        return true;
    if (chdir(command->directory) != 0) {
        report_error(IN_FILE(command->directory), "cannot enter it: %s", strerror(errno));
        return true;
    }
    unsigned errors_before = report_error_count();
    struct list response_files = {0};
    struct list flags = flags_parse(command->arguments, &response_files);
    list_add_all(&flags, more_flags);
    program_add_source(program, command->source, filter_flags(flags, command->source));
    if (report_error_count() != errors_before)
        report_note(IN_FILE(command->directory), "%s is compiled in this folder", command->source);
    return true;
}

static void add_database(struct program *program, const char *path, struct list more_flags)
{
    struct list commands = read_database(path);
    int home = open(".", O_RDONLY | O_CLOEXEC);
    bool is_home = home >= 0;
    size_t found = 0;
    for (size_t i = 0; i < commands.count && is_home; i++) {
        struct command *command = commands.items[i];
        if (is_source_name(command->source))
            found += add_command(program, command, more_flags);
        is_home = fchdir(home) == 0;
    }
    if (!is_home)
        report_error(NOWHERE, "cannot open the working folder: %s", strerror(errno));
    else if (commands.count && !found)
        report_error(IN_FILE(path), "it names no C or C++ source that exists");
    if (home >= 0)
        close(home);
}

static bool is_database(const char *path)
{
    return fnmatch("*.json", path, 0) == 0;
}

static void report_finding(const struct finding *finding, bool werror)
{
    (werror ? report_error : report_warning)(finding->place, "%s [%s]", finding->cause,
                                             finding->tag);
    if (finding->remark)
        report_note(finding->remark_place, "%s", finding->remark);
    report_cure("%s", finding->cure);
}

static void check_settings(const struct program *program, const char *path)
{
    struct loaded_settings settings;
    if (!load_settings(path, NULL, &settings))
        return;
    struct marked_function *functions = allocate(program->marked.count * sizeof *functions);
    for (size_t i = 0; i < program->marked.count; i++) {
        const struct marked *marked = program->marked.items[i];
        functions[i] =
            (struct marked_function){marked->name, marked->executor, marked->parameter_count,
                                     marked->owns_argument, marked->has_signature};
    }
    check_policies(&settings, SETTINGS_FOR_PROGRAM, functions, program->marked.count);
}

int check_command(const struct options *options)
{
    if (!options->files.count)
        return usage_error("check needs a source, or " DATABASE_NAME);
    struct compilations compilations;
    if (!compilations_read(options, &compilations))
        return EXIT_FAILURE;

    struct program program = {0};
    for (size_t i = 0; i < options->files.count; i++)
        program.shows_real_paths |= is_database(options->files.items[i]);
    for (size_t i = 0; i < options->files.count; i++) {
        const char *path = options->files.items[i];
        struct list flags;
        if (!check_readable(path))
            continue;
        if (is_database(path))
            add_database(&program, path, compilations.flags);
        else if (compilation_flags(&compilations, path, &flags))
            program_add_source(&program, path, filter_flags(flags, path));
    }

    bool is_whole = report_error_count() == 0;
    struct list findings = find_pitfalls(&program, is_whole);
    for (size_t i = 0; i < findings.count; i++)
        report_finding(findings.items[i], options->werror);
    if (options->settings && is_whole)
        check_settings(&program, options->settings);
    return report_error_count() ? EXIT_FAILURE : EXIT_SUCCESS;
}
