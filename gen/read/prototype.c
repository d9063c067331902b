#include "read/prototype.h"

#include "model/model.h"
#include "read/sugar.h"

struct children {
    struct list parameters;
    CXCursor named; /* what the first name in it refers to */
};

static enum CXChildVisitResult see_child(CXCursor child, CXCursor parent, CXClientData data)
{
    struct children *children = data;
    (void)parent;
    if (child.kind == CXCursor_ParmDecl)
        list_add(&children->parameters, keep_cursor(child));
    if ((child.kind == CXCursor_TypeRef || child.kind == CXCursor_DeclRefExpr) &&
        clang_Cursor_isNull(children->named))
        children->named = clang_getCursorReferenced(child);
    return clang_isExpression(child.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static CXType declared_type(CXCursor declaration)
{
    return declaration.kind == CXCursor_TypedefDecl
               ? clang_getTypedefDeclUnderlyingType(declaration)
               : clang_getCursorType(declaration);
}

struct prototype prototype_of(CXCursor declaration)
{
    struct prototype prototype = {0};
    CXType type = canonical(declared_type(declaration));
    size_t count = type.kind == CXType_FunctionProto ? (size_t)clang_getNumArgTypes(type) : 0;
    CXCursor at = declaration;
    while (is_function(canonical(declared_type(at))) && prototype.sources.count < MAX_NESTING) {
        struct children children = {.named = clang_getNullCursor()};
        clang_visitChildren(at, see_child, &children);
        size_t found = children.parameters.count;
        if (is_function(declared_type(at)) && found >= count) {
            /* Those of a function pointer in the result come first. */
            for (size_t i = found - count; i < found; i++)
                list_add(&prototype.parameters, children.parameters.items[i]);
            return prototype;
        }
        at = children.named;
        list_add(&prototype.sources, keep_cursor(at));
    }
    /* They are written nowhere, so these have no names. */
    prototype.sources.count = 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(declaration); i++)
        list_add(&prototype.parameters,
                 keep_cursor(clang_Cursor_getArgument(declaration, (unsigned)i)));
    return prototype;
}
