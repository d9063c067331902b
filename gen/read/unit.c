#include "read/unit.h"

#include "base/embedded.h"

#include <string.h>

/* No such folder exists: libclang is given its files from memory. */
#define BUILT_IN "/<built-in>"

const char *keep_string(CXString string)
{
    const char *text = clang_getCString(string);
    const char *kept = text ? copy_text(text, strlen(text)) : "";
    clang_disposeString(string);
    return kept;
}

const char *cursor_name(CXCursor cursor)
{
    return keep_string(clang_getCursorSpelling(cursor));
}

const char *file_name(CXFile file)
{
    const char *name = keep_string(clang_getFileName(file));
    while (strncmp(name, "./", 2) == 0 && name[2] != '/')
        name += 2;
    return name;
}

struct place place_of(CXSourceLocation location)
{
    CXFile file;
    struct place place = NOWHERE;
    clang_getExpansionLocation(location, &file, &place.line, &place.column, NULL);
    if (!file)
        return NOWHERE;
    place.file = file_name(file);
    return place;
}

struct place cursor_place(CXCursor cursor)
{
    return place_of(clang_getCursorLocation(cursor));
}

CXFile cursor_file(CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

bool unit_is_built_in(const char *path)
{
    return strncmp(path, BUILT_IN "/", sizeof BUILT_IN) == 0;
}

/* How many arguments to drop here: those that would write files, or change what is an error. */
static size_t unwanted(const char *flag)
{
    static const char *const with_value[] = {"-MF", "-MT", "-MQ", "-MJ", "-o"};
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (strcmp(flag, with_value[i]) == 0)
            return 2;
    if (strncmp(flag, "-Wp,", 4) == 0)
        return strncmp(flag, "-Wp,-M", 6) == 0;
    return strncmp(flag, "-W", 2) == 0 || strncmp(flag, "-M", 2) == 0 || strcmp(flag, "-w") == 0 ||
           strncmp(flag, "-pedantic", 9) == 0;
}

static struct flags all_flags(struct flags given)
{
    static const char *const own[] = {"-DASYNCGEN=1", "-I", BUILT_IN, "-ferror-limit=0",
                                      "-fno-spell-checking"};
    const char **items = (const char **)allocate((given.count + COUNT_OF(own)) * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < given.count;) {
        size_t dropped = unwanted(given.items[i]);
        if (dropped)
            i += dropped;
        else
            items[count++] = given.items[i++];
    }
    for (size_t i = 0; i < COUNT_OF(own); i++)
        items[count++] = own[i];
    return (struct flags){items, count};
}

bool unit_open(struct unit *unit, const char *path, const char *text, struct flags flags,
               enum unit_bodies bodies)
{
    unsigned count = 0;
    while (embedded_headers[count].name)
        count++;
    struct CXUnsavedFile *files = allocate((count + 1) * sizeof *files);
    for (unsigned i = 0; i < count; i++) {
        const struct embedded_file *header = &embedded_headers[i];
        files[i] = (struct CXUnsavedFile){format(BUILT_IN "/asyncgen/%s", header->name),
                                          (const char *)header->bytes, header->length};
    }
    if (text)
        files[count++] = (struct CXUnsavedFile){path, text, strlen(text)};

    unsigned options = (unsigned)CXTranslationUnit_DetailedPreprocessingRecord |
                       (unsigned)CXTranslationUnit_VisitImplicitAttributes;
    if (bodies == UNIT_SKIP_BODIES)
        options |= (unsigned)CXTranslationUnit_SkipFunctionBodies;
    flags = all_flags(flags);
    unit->index = clang_createIndex(0, 0);
    if (clang_parseTranslationUnit2(unit->index, path, flags.items, (int)flags.count, files, count,
                                    options, &unit->tu) == CXError_Success)
        return true;
    clang_disposeIndex(unit->index);
    report_error(text ? NOWHERE : IN_FILE(path), "libclang cannot parse with these flags");
    report_cure("pass only flags that clang knows, and no file names among them");
    return false;
}

void unit_close(struct unit *unit)
{
    clang_disposeTranslationUnit(unit->tu);
    clang_disposeIndex(unit->index);
}

static bool is_about_foreign_flag(struct place place, const char *message)
{
    return !place.file && (starts_with(message, "unknown argument") ||
                           starts_with(message, "unsupported option") ||
                           starts_with(message, "unsupported argument"));
}

const char *unit_text_at(const struct unit *unit, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    size_t size = 0;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    const char *contents = file ? clang_getFileContents(unit->tu, file, &size) : NULL;
    return contents && offset < size ? contents + offset : "";
}

static void suggest_cure(const struct unit *unit, CXDiagnostic diagnostic, const char *message)
{
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    const char *text = unit_text_at(unit, clang_getLocationForOffset(unit->tu, file, offset));
    if (strstr(message, "file not found"))
        report_cure("give its folder with -I, after --");
    else if (strstr(message, "unknown type name 'ASYNC"))
        report_cure("#include <asyncgen/async.h>, and check the marker's spelling and arguments");
    else if (starts_with(text, "ASYNC_ON") || starts_with(text, "ASYNC_BEGIN"))
        report_cure("the executor's name must be a string, in double quotes");
}

bool unit_report_errors(const struct unit *unit)
{
    bool clean = true;
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        struct place place = place_of(clang_getDiagnosticLocation(diagnostic));
        const char *message = keep_string(clang_getDiagnosticSpelling(diagnostic));
        if (is_about_foreign_flag(place, message))
            continue;
        clean = false;
        report_error(place, "%s", message);
        suggest_cure(unit, diagnostic, message);
    }
    return clean;
}
