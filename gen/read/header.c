#include "read/header.h"

#include "base/file.h"
#include "model/names.h"
#include "read/functions.h"
#include "read/strays.h"

#include <string.h>

enum {
    HEADER_LINE = 5 /* of including_source */
};

/*
 * clang drops an attribute that comes after a function's definition, unless the definition has one
 * of its kind. Giving every function one lets a header mark those that glibc defines inline.
 */
const char *including_source(const char *path)
{
    return format("#pragma push_macro(\"function\")\n"
                  "#undef function\n"
                  "#pragma clang attribute asyncgen.push(__attribute__((__annotate__(\"\"))), "
                  "apply_to = function)\n"
                  "#pragma pop_macro(\"function\")\n"
                  "#include \"%s\"\n"
                  "#pragma clang attribute asyncgen.pop\n"
                  "#include <asyncgen/stub.h>\n",
                  path);
}

static bool check_includable(const char *path)
{
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\' || strncmp(at, "??", 2) == 0) {
            report_error(IN_FILE(path), "#include cannot spell this path");
            report_cure("avoid quotes, backslashes, control characters and \"??\" in it");
            return false;
        }
    }
    return true;
}

struct inclusions {
    struct header *header;
    struct table seen;
    CXFile file; /* the header's own */
};

static void see_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    struct inclusions *inclusions = data;
    if (depth == 0)
        return;
    struct place from = place_of(stack[0]);
    if (depth == 1 && from.line == HEADER_LINE && strcmp(from.file, INCLUDING_SOURCE_NAME) == 0)
        inclusions->file = file;
    char *path = format("%s", file_name(file));
    if (!unit_is_built_in(path) && !table_get(&inclusions->seen, path)) {
        table_put(&inclusions->seen, path, path);
        list_add(&inclusions->header->includes, path);
    }
}

static struct header *read_unit(const struct unit *unit, const char *path)
{
    struct header *header = allocate(sizeof *header);
    struct inclusions inclusions = {.header = header};
    header->path = path;
    clang_getInclusions(unit->tu, see_inclusion, &inclusions);
    /* A flag may have included it first. */
    CXFile file = inclusions.file ? inclusions.file : clang_getFile(unit->tu, path);

    const char *contents = clang_getFileContents(unit->tu, file, NULL);
    header->minds_cplusplus =
        contents && (strstr(contents, "__cplusplus") || strstr(contents, "BEGIN_DECLS"));
    report_stray_markers(unit);
    read_functions(unit, file, header);
    name_variables(header);
    return header;
}

/* Parses the header with nothing after it, and reports its errors. True if there were none. */
static bool compiles_alone(const char *path, struct flags flags)
{
    struct unit unit;
    if (!unit_open(&unit, path, NULL, flags, UNIT_WITH_BODIES))
        return false;
    bool is_clean = unit_report_errors(&unit);
    unit_close(&unit);
    return is_clean;
}

/*
 * If the header ends in the middle of a declaration, clang blames the lines that we put after it,
 * which the user cannot see. The header's own errors are then reported instead.
 */
static bool compiles(const struct unit *unit, const char *path, struct flags flags)
{
    if (unit_has_error_in(unit, INCLUDING_SOURCE_NAME) && !compiles_alone(path, flags))
        return false;
    return unit_report_errors(unit);
}

struct header *read_header(const char *path, struct flags flags)
{
    struct unit unit;
    if (!check_includable(path) || !check_readable(path) ||
        !unit_open(&unit, INCLUDING_SOURCE_NAME, including_source(path), flags, UNIT_WITH_BODIES))
        return NULL;
    /* After an error, an unknown type silently becomes int. */
    struct header *header = compiles(&unit, path, flags) ? read_unit(&unit, path) : NULL;
    unit_close(&unit);
    return header;
}
