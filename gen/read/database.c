#include "read/database.h"

#include "model/model.h"
#include "read/unit.h"

#include <clang-c/CXCompilationDatabase.h>
#include <string.h>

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

struct list read_database(const char *path)
{
    struct list commands = {0};
    const char *name = base_name(path);
    if (strcmp(name, DATABASE_NAME) != 0) {
        report_error(IN_FILE(path), "a compilation database must be named " DATABASE_NAME);
        return commands;
    }
    const char *folder = name == path ? "." : copy_text(path, (size_t)(name - path));
    /* A command names its target by its compiler's prefix only once an index has existed. */
    clang_disposeIndex(clang_createIndex(0, 0));
    CXCompilationDatabase_Error error;
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, &error);
    if (error != CXCompilationDatabase_NoError) {
        report_error(IN_FILE(path), "it is not a compilation database");
        return commands;
    }
    CXCompileCommands all = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(all); i++)
        list_add(&commands, read_command(clang_CompileCommands_getCommand(all, i), folder));
    clang_CompileCommands_dispose(all);
    clang_CompilationDatabase_dispose(database);
    if (!commands.count)
        report_error(IN_FILE(path), "libclang finds no command in it");
    return commands;
}
