#include "compilations.h"

#include "base/path.h"
#include "base/report.h"
#include "flags/flag.h"
#include "read/database.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As realpath, but the end of the path need not exist. */
static const char *resolved(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return format("%s", real);
    const char *name = base_name(path);
    if (name == path)
        return realpath(".", real) ? format("%s/%s", real, name) : path;
    const char *folder =
        name - 1 == path ? "" : resolved(copy_text(path, (size_t)(name - 1 - path)));
    return *name && strcmp(name, ".") != 0 ? format("%s/%s", folder, name) : folder;
}

static bool writes_into(const struct command *command, const char *folder)
{
    for (size_t i = 0; i + 1 < command->arguments.count; i++)
        if (strcmp(command->arguments.items[i], "-o") == 0)
            return starts_with(resolved(command_path(command, command->arguments.items[i + 1])),
                               folder);
    return false;
}

bool compilations_read(const struct options *options, struct compilations *compilations)
{
    unsigned errors_before = report_error_count();
    *compilations = (struct compilations){.options = options};
    compilations->flags = flags_parse(options->arguments, &compilations->files);
    if (options->database) {
        struct list all = read_database(options->database);
        const char *folder = options->objects ? format("%s/", resolved(options->objects)) : NULL;
        for (size_t i = 0; i < all.count; i++)
            if (!folder || writes_into(all.items[i], folder))
                list_add(&compilations->commands, all.items[i]);
        list_add(&compilations->files, (void *)options->database);
    }
    return report_error_count() == errors_before;
}

/* In a unity build a source has no command of its own, but its target's other C files do. */
static const struct command *find_command(const struct compilations *compilations,
                                          const char *source)
{
    const struct command *sibling = NULL;
    for (size_t i = 0; i < compilations->commands.count; i++) {
        const struct command *command = compilations->commands.items[i];
        if (strcmp(base_name(command->source), base_name(source)) == 0 &&
            strcmp(resolved(command_path(command, command->source)), resolved(source)) == 0)
            return command;
        if (!sibling && fnmatch("*.c", command->source, 0) == 0)
            sibling = command;
    }
    return compilations->options->objects ? sibling : NULL;
}

static void rebase_path(struct flag *flag, const struct command *command)
{
    static const char *const folders[] = {"-iprefix", "-isysroot", "--sysroot", "-resource-dir",
                                          NULL};
    static const char *const files[] = {"-include", "-include-pch", "-imacros", NULL};
    /* A folder that starts with '=' is in the sysroot, and a file may be in an include folder. */
    if (((flag_is_include_folder(flag) || flag_matches(flag, folders)) && *flag->value != '=') ||
        (flag_matches(flag, files) && access(command_path(command, flag->value), F_OK) == 0))
        flag->value = command_path(command, flag->value);
}

static void report_no_command(const struct options *options, const char *source)
{
    if (options->objects) {
        report_error(IN_FILE(options->database), "none of its commands compiles C into %s",
                     options->objects);
        report_cure("give --objects the folder of the target's object files");
    } else {
        report_error(IN_FILE(options->database), "none of its commands compiles %s", source);
        report_cure("add that file to a target, or name a target's folder with --objects");
    }
}

bool compilation_flags(struct compilations *compilations, const char *source, struct list *flags)
{
    *flags = (struct list){0};
    if (compilations->options->database) {
        const struct command *command = find_command(compilations, source);
        if (!command) {
            report_no_command(compilations->options, source);
            return false;
        }
        *flags = flags_parse(command->arguments, &compilations->files);
        /* Ninja knows a generated header only by the spelling that the build gives its path. */
        if (strcmp(resolved(command->directory), resolved(".")) != 0)
            for (size_t i = 0; i < flags->count; i++)
                rebase_path(flags->items[i], command);
    }
    list_add_all(flags, compilations->flags);
    return true;
}
