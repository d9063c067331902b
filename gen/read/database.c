#include "read/database.h"

#include "base/file.h"
#include "base/path.h"
#include "read/unit.h"

#include <clang-c/CXCompilationDatabase.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAST_SOURCE "/<end of the database>"

const char *command_path(const struct command *command, const char *path)
{
    return *path == '/' ? path : format("%s/%s", command->directory, path);
}

static struct command *read_command(CXCompileCommand entry, const char *folder)
{
    struct command *command = allocate(sizeof *command);
    const char *directory = keep_string(clang_CompileCommand_getDirectory(entry));
    command->directory = *directory == '/' ? directory : format("%s/%s", folder, directory);
    command->source = keep_string(clang_CompileCommand_getFilename(entry));
    for (unsigned i = 1; i < clang_CompileCommand_getNumArgs(entry); i++)
        list_add(&command->arguments, (void *)keep_string(clang_CompileCommand_getArg(entry, i)));
    return command;
}

/* Writes the database with one more entry at its end. False, with errno, if it cannot. */
static bool copy_with_last_entry(const char *text, const char *copy)
{
    static const char entry[] =
        ",{\"directory\":\"/\",\"file\":\"" LAST_SOURCE "\",\"command\":\"cc\"}]";
    FILE *out = fopen(copy, "wxe");
    if (!out)
        return false;
    const char *end = strrchr(text, ']');
    if (end && strchr(text, '{') && !strchr(end, '{'))
        text = format("%.*s%s", (int)(end - text), text, entry);
    bool is_written = fputs(text, out) >= 0;
    return fclose(out) == 0 && is_written;
}

static struct list read_commands(const char *copy_folder, const char *folder)
{
    struct list commands = {0};
    /* A command names its target by its compiler's prefix only once an index has existed. */
    clang_disposeIndex(clang_createIndex(0, 0));
    CXCompilationDatabase_Error error;
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(copy_folder, &error);
    if (error != CXCompilationDatabase_NoError)
        return commands;
    CXCompileCommands all = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(all); i++)
        list_add(&commands, read_command(clang_CompileCommands_getCommand(all, i), folder));
    clang_CompileCommands_dispose(all);
    clang_CompilationDatabase_dispose(database);
    return commands;
}

/*
 * libclang takes only a folder, prefers any compile_flags.txt in it, and succeeds with the entries
 * before a syntax error. So it gets a copy in an empty folder, and must reach an entry of ours.
 */
struct list read_database(const char *path)
{
    const char *temporary = getenv("TMPDIR");
    char *scratch = format("%s/asyncgen-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    struct list commands = {0};
    const char *text = read_text(path, NULL);
    if (!text) {
        report_error(IN_FILE(path), "cannot read it: %s", strerror(errno));
        return commands;
    }
    if (!mkdtemp(scratch)) {
        report_error(IN_FILE(scratch), "cannot make this folder: %s", strerror(errno));
        return commands;
    }
    const char *copy = format("%s/" DATABASE_NAME, scratch);
    if (copy_with_last_entry(text, copy)) {
        commands = read_commands(scratch, format("%s.", folder_part(path)));
        const struct command *last = commands.count ? commands.items[--commands.count] : NULL;
        if (!last || strcmp(last->source, LAST_SOURCE) != 0) {
            report_error(IN_FILE(path), "it is not a compilation database, or it is empty");
            commands.count = 0;
        }
    } else {
        report_error(IN_FILE(path), "cannot copy it to %s: %s", scratch, strerror(errno));
    }
    (void)unlink(copy);
    (void)rmdir(scratch);
    return commands;
}
