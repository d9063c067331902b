#include "read/reach.h"

#include "read/functions.h"

struct search {
    struct reach *reach;
    struct table entered; /* the functions whose definitions have been searched */
    const struct function *found;
};

static void find_proxies(struct reach *reach)
{
    struct header all = {0};
    report_mute(true);
    read_functions(reach->unit, NULL, &all);
    report_mute(false);
    /* A header that marks one of the system's functions can only be meant for --stubs-only. */
    for (size_t i = 0; i < all.functions.count; i++) {
        struct function *function = all.functions.items[i];
        if (function_is_proxied(function) && !function->is_from_system)
            table_put(&reach->proxies, function->symbol, function);
    }
    for (size_t i = 0; i < reach->header->functions.count; i++) {
        struct function *function = reach->header->functions.items[i];
        table_put(&reach->proxies, function->symbol, function->has_proxy ? function : NULL);
    }
    reach->knows_proxies = true;
}

static enum CXChildVisitResult see(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct search *search = data;
    (void)parent;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    CXCursor function = clang_getCursorReferenced(cursor);
    const char *symbol = cursor_name(function);
    /* A variable at file scope may be a pointer to a function, or a table of them. */
    bool is_global = function.kind == CXCursor_VarDecl &&
                     clang_getCursorSemanticParent(function).kind == CXCursor_TranslationUnit;
    if ((function.kind != CXCursor_FunctionDecl && !is_global) ||
        starts_with(symbol, "async_stub_") || starts_with(symbol, "__builtin_") ||
        table_get(&search->entered, symbol))
        return CXChildVisit_Continue;

    if (!search->reach->knows_proxies)
        find_proxies(search->reach);
    table_put(&search->entered, symbol, search);
    search->found = table_get(&search->reach->proxies, symbol);
    CXCursor definition = clang_getCursorDefinition(function);
    if (!search->found && !clang_Cursor_isNull(definition))
        clang_visitChildren(definition, see, search);
    return search->found ? CXChildVisit_Break : CXChildVisit_Continue;
}

const struct function *proxy_reached(struct reach *reach, CXCursor definition)
{
    struct search search = {.reach = reach};
    clang_visitChildren(definition, see, &search);
    return search.found;
}
