#include "read/naming.h"

#include "read/marks.h"

#include <string.h>

/* The word that `name` is defined as, if it is a macro for one word; else NULL. */
static const char *alias_target(const struct naming *naming, const char *name)
{
    const CXCursor *macro = table_get(naming->macros, name);
    if (!macro)
        return NULL;
    CXTranslationUnit tu = naming->unit->tu;
    CXToken *tokens;
    unsigned count;
    clang_tokenize(tu, clang_getCursorExtent(*macro), &tokens, &count);
    const char *target = count == 2 ? keep_string(clang_getTokenSpelling(tu, tokens[1])) : NULL;
    clang_disposeTokens(tu, tokens, count);
    return target;
}

/* The word in the header where a declaration has its name, which may be a macro. */
static const char *word_at(const struct naming *naming, CXCursor declaration)
{
    const char *text = unit_text_at(naming->unit, clang_getCursorLocation(declaration));
    return copy_text(text, word_length(text));
}

/* Whether the name is a macro with no arguments that stands between the type and the parameters. */
static bool is_named_by_macro(const struct naming *naming, CXCursor function, const char *word)
{
    const CXCursor *macro = table_get(naming->macros, word);
    const char *text = unit_text_at(naming->unit, clang_getCursorLocation(function));
    const char *next = text + strlen(word) + strspn(text + strlen(word), " \t\r\n");
    return macro && !clang_Cursor_isMacroFunctionLike(*macro) && (*next == '(' || *next == ')') &&
           unit_text_at(naming->unit, clang_getRangeStart(clang_getCursorExtent(function))) != text;
}

/* "gzopen" where the header says so and a macro makes it "gzopen64". */
static const char *spelt_name(const struct naming *naming, CXCursor function, const char *symbol)
{
    const char *spelt = word_at(naming, function);
    const char *name = spelt;
    for (int steps = 0; steps < MAX_NESTING; steps++) {
        if (strcmp(name, symbol) == 0)
            return spelt;
        name = alias_target(naming, name);
        if (!name)
            break;
    }
    return is_named_by_macro(naming, function, spelt) ? spelt : symbol;
}

static void read_new_name(const struct naming *naming, CXCursor chief, CXCursor last,
                          struct function *function)
{
    merge_markers_of_kind(&function->renamed, last, MARKER_AS);
    if (function->renamed.kind == MARKER_NONE)
        return;
    function->stub_name = function->renamed.argument;
    /* A macro that gives the function a prefix is there to keep two libraries' symbols apart. */
    function->link_name = strcmp(word_at(naming, chief), function->symbol) == 0
                              ? function->stub_name
                              : format("%s_%s", function->symbol, function->stub_name);
}

void read_names(const struct naming *naming, CXCursor chief, CXCursor last,
                struct function *function)
{
    function->symbol = function->link_name = cursor_name(chief);
    function->name = function->stub_name = spelt_name(naming, chief, function->symbol);
    function->is_also_macro = table_get(naming->macros, function->symbol) != NULL;
    read_new_name(naming, chief, last, function);
}
