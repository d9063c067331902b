#include "read/unit.h"

#include "base/embedded.h"
#include "model/spelling.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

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

static struct flags all_flags(struct flags given)
{
    /* The readers need the last two to find a marker that marks nothing. */
    static const char *const own[] = {
        "-DASYNCGEN=1",         "-I" BUILT_IN,         "-idirafter" BUILT_IN "/last",
        "-ferror-limit=0",      "-fno-spell-checking", "-Wno-unknown-warning-option",
        "-Wignored-attributes", "-W#pragma-messages"};
    struct list all = {0};
    /* An upstream libclang does not know where its own <stdbool.h> is. */
    if (*CLANG_RESOURCE_DIR)
        list_add(&all, "-resource-dir=" CLANG_RESOURCE_DIR);
    for (size_t i = 0; i < given.count; i++)
        list_add(&all, (void *)given.items[i]);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        list_add(&all, (void *)own[i]);
    return (struct flags){(const char *const *)all.items, all.count};
}

/*
 * Headers that come with the compiler, and that flags such as -fopenmp make programs include. Where
 * libclang has none, it reads the compiler's. Its whole folder will not do: gcc's <stdatomic.h>
 * would then replace clang's.
 */
static const char *const compiler_headers[] = {"omp.h",
                                               "openacc.h",
                                               "quadmath.h",
                                               "sanitizer/asan_interface.h",
                                               "sanitizer/common_interface_defs.h",
                                               "sanitizer/hwasan_interface.h",
                                               "sanitizer/lsan_interface.h",
                                               "sanitizer/tsan_interface.h"};

static struct CXUnsavedFile forwarding_header(const char *name)
{
    /* Only gcc's malloc attribute takes arguments. */
    const char *text = format("#pragma push_macro(\"__malloc__\")\n"
                              "#define __malloc__(...) __malloc__\n"
                              "#include \"%s/%s\"\n"
                              "#pragma pop_macro(\"__malloc__\")\n",
                              COMPILER_INCLUDE_DIR, name);
    return (struct CXUnsavedFile){format(BUILT_IN "/last/%s", name), text, strlen(text)};
}

static bool parse(struct unit *unit, const char *path, const char *text, struct flags flags,
                  unsigned options)
{
    unsigned count = 0;
    while (embedded_headers[count].name)
        count++;
    struct CXUnsavedFile *files =
        allocate((count + COUNT_OF(compiler_headers) + 1) * sizeof *files);
    for (unsigned i = 0; i < count; i++) {
        const struct embedded_file *header = &embedded_headers[i];
        files[i] = (struct CXUnsavedFile){format(BUILT_IN "/asyncgen/%s", header->name),
                                          (const char *)header->bytes, header->length};
    }
    for (size_t i = 0; i < COUNT_OF(compiler_headers); i++)
        if (access(format("%s/%s", COMPILER_INCLUDE_DIR, compiler_headers[i]), R_OK) == 0)
            files[count++] = forwarding_header(compiler_headers[i]);
    if (text)
        files[count++] = (struct CXUnsavedFile){path, text, strlen(text)};

    flags = all_flags(flags);
    unit->index = clang_createIndex(0, 0);
    if (clang_parseTranslationUnit2(unit->index, path, flags.items, (int)flags.count, files, count,
                                    options, &unit->tu) == CXError_Success)
        return true;
    clang_disposeIndex(unit->index);
    return false;
}

bool unit_open(struct unit *unit, const char *path, const char *text, struct flags flags,
               enum unit_bodies bodies)
{
    unsigned options = (unsigned)CXTranslationUnit_DetailedPreprocessingRecord |
                       (unsigned)CXTranslationUnit_VisitImplicitAttributes;
    if (bodies == UNIT_SKIP_BODIES)
        options |= (unsigned)CXTranslationUnit_SkipFunctionBodies;
    if (parse(unit, path, text, flags, options))
        return true;
    report_error(text ? NOWHERE : IN_FILE(path), "libclang cannot parse with these flags");
    report_cure("check --target, and that each source is named as a C or C++ file is");
    return false;
}

void unit_close(struct unit *unit)
{
    clang_disposeTranslationUnit(unit->tu);
    clang_disposeIndex(unit->index);
}

/*
 * Each version of clang makes more of its warnings errors by default. Whether those fail the build
 * is for the user's compiler to say, so a diagnostic that a -Wno- flag turns off is no error here.
 */
static bool is_error(CXDiagnostic diagnostic)
{
    return clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
           !starts_with(keep_string(clang_getDiagnosticOption(diagnostic, NULL)), "-W");
}

bool unit_parses(const char *path, const char *text, struct flags flags)
{
    struct unit unit;
    if (!parse(&unit, path, text, flags, CXTranslationUnit_None))
        return false;
    bool clean = true;
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit.tu);
    for (unsigned i = 0; clean && i < clang_getNumDiagnosticsInSet(all); i++)
        clean = !is_error(clang_getDiagnosticInSet(all, i));
    unit_close(&unit);
    return clean;
}

bool unit_has_error_in(const struct unit *unit, const char *path)
{
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (!is_error(diagnostic))
            continue;
        const char *file = place_of(clang_getDiagnosticLocation(diagnostic)).file;
        if (file && strcmp(file, path) == 0)
            return true;
    }
    return false;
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

bool tells_of_a_marker(CXDiagnostic diagnostic)
{
    return strcmp(keep_string(clang_getDiagnosticSpelling(diagnostic)), "asyncgen: marker") == 0;
}

/* From the outermost macro, if the diagnostic is in one. */
static const char *text_of(const struct unit *unit, CXDiagnostic diagnostic)
{
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
    return unit_text_at(unit, clang_getLocationForOffset(unit->tu, file, offset));
}

/* Whether an error at `text` says that no declaration follows the marker. */
static bool blames_marker(const char *message, const char *text, const char *marker)
{
    size_t length = word_length(marker);
    if (marker[length] == '(')
        length += strcspn(marker + length, ")");
    length += strspn(marker + length, ") \t\r\n");
    return *marker && (uintptr_t)text - (uintptr_t)marker <= length &&
           (strstr(message, "attribute list") || strstr(message, "to a statement") ||
            starts_with(message, "expected identifier") ||
            starts_with(message, "expected member name"));
}

/* `text` is where the error is, and `marker` is the last one before it, or "". */
static void suggest_cure(const char *message, const char *text, const char *marker)
{
    if (strstr(message, "file not found"))
        report_cure("give its folder with -I, after --");
    else if (strstr(message, "unknown type name 'ASYNC"))
        report_cure("#include <asyncgen/async.h>, and check the marker's spelling and arguments");
    else if (blames_marker(message, text, marker))
        report_cure("the marker here marks nothing; put it before a declaration, or remove it");
    else if (starts_with(text, "ASYNC_ON") || starts_with(text, "ASYNC_BEGIN"))
        report_cure("the executor's name must be a string, in double quotes");
}

bool unit_report_errors(const struct unit *unit)
{
    bool clean = true;
    const char *marker = "";
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (tells_of_a_marker(diagnostic))
            marker = text_of(unit, diagnostic);
        if (!is_error(diagnostic))
            continue;
        struct place place = place_of(clang_getDiagnosticLocation(diagnostic));
        const char *message = keep_string(clang_getDiagnosticSpelling(diagnostic));
        clean = false;
        report_error(place, "%s", message);
        suggest_cure(message, text_of(unit, diagnostic), marker);
    }
    return clean;
}
