#include "read/ancestry.h"

#include <ctype.h>
#include <string.h>

struct level {
    CXCursor cursor;
    unsigned children; /* entered so far */
};

static struct level *level_at(const struct ancestry *ancestry, size_t depth)
{
    return ancestry->levels.items[depth];
}

void ancestry_enter(struct ancestry *ancestry, CXCursor cursor, CXCursor parent)
{
    while (ancestry->depth &&
           !clang_equalCursors(level_at(ancestry, ancestry->depth - 1)->cursor, parent))
        ancestry->depth--;
    if (ancestry->depth)
        level_at(ancestry, ancestry->depth - 1)->children++;
    if (ancestry->depth == ancestry->levels.count)
        list_add(&ancestry->levels, allocate(sizeof(struct level)));
    *level_at(ancestry, ancestry->depth++) = (struct level){cursor, 0};
}

static enum CXChildVisitResult count_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)cursor;
    (void)parent;
    ++*(unsigned *)data;
    return CXChildVisit_Continue;
}

static unsigned child_count(CXCursor cursor)
{
    unsigned count = 0;
    clang_visitChildren(cursor, count_child, &count);
    return count;
}

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_constant(CXCursor expression)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    clang_EvalResult_dispose(result);
    return is_integer;
}

/* libclang gives the operand of typeof as a child in parentheses, before any real operand. */
static bool is_typeof_operand(const struct level *parent, CXCursor child)
{
    CXCursor around = parent->cursor;
    if (child.kind != CXCursor_ParenExpr)
        return false;
    switch (around.kind) {
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return parent->children < child_count(around);
    case CXCursor_VarDecl:
        return type_of(around).kind != CXType_VariableArray &&
               clang_hashCursor(child) !=
                   clang_hashCursor(clang_Cursor_getVarDeclInitializer(around));
    default:
        return clang_isDeclaration(around.kind);
    }
}

/* Reads the source text, so it finds decltype, which the tree hides. It cannot see into a macro. */
static bool follows_type_keyword(const struct unit *unit, CXCursor child)
{
    static const char *const keywords[] = {"typeof", "__typeof", "__typeof__", "typeof_unqual",
                                           "decltype"};
    CXFile file;
    unsigned end;
    clang_getFileLocation(clang_getRangeStart(clang_getCursorExtent(child)), &file, NULL, NULL,
                          &end);
    const char *text = file ? clang_getFileContents(unit->tu, file, NULL) : NULL;
    if (!text)
        return false;
    while (end && (text[end - 1] == '(' || text[end - 1] == ' '))
        end--;
    unsigned start = end;
    while (start && (isalnum((unsigned char)text[start - 1]) || text[start - 1] == '_'))
        start--;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == end - start && starts_with(text + start, keywords[i]))
            return true;
    return false;
}

/* An implicit conversion is unexposed too, but begins where its operand does. */
static bool is_constant_builtin(CXCursor around, CXCursor child)
{
    return !clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(around)),
                                 clang_getRangeStart(clang_getCursorExtent(child))) &&
           is_constant(around);
}

static bool evaluates(const struct unit *unit, const struct level *parent, CXCursor child)
{
    CXCursor around = parent->cursor;
    switch (around.kind) {
    case CXCursor_UnaryExpr: /* sizeof evaluates only the bound of a variable-length array */
        return !is_constant(around);
    case CXCursor_UnexposedExpr:
        return !is_constant_builtin(around, child) && !follows_type_keyword(unit, child);
    case CXCursor_CallExpr:
        return strcmp(cursor_name(around), "__builtin_constant_p") != 0;
    case CXCursor_GenericSelectionExpr: /* libclang does not say which branch is chosen */
        return parent->children > 1 && clang_equalTypes(type_of(around), type_of(child));
    case CXCursor_BinaryOperator: /* finding where a long chain begins is slow */
        return true;
    default:
        return !clang_isExpression(child.kind) ||
               !(is_typeof_operand(parent, child) || follows_type_keyword(unit, child));
    }
}

/* The nearest level that does more with a function's name than pass it on; else NULL. */
static const struct level *consumer(const struct ancestry *ancestry)
{
    for (size_t depth = ancestry->depth - 1; depth-- > 0;) {
        const struct level *level = level_at(ancestry, depth);
        enum CXCursorKind kind = level->cursor.kind;
        if (kind != CXCursor_ParenExpr && kind != CXCursor_UnexposedExpr &&
            kind != CXCursor_UnaryOperator && kind != CXCursor_GenericSelectionExpr)
            return level;
    }
    return NULL;
}

bool is_evaluated(const struct unit *unit, const struct ancestry *ancestry)
{
    const struct level *user = consumer(ancestry);
    if (user && user->cursor.kind == CXCursor_CStyleCastExpr &&
        type_of(user->cursor).kind == CXType_Void)
        return false;
    for (size_t depth = 1; depth < ancestry->depth; depth++)
        if (!evaluates(unit, level_at(ancestry, depth - 1), level_at(ancestry, depth)->cursor))
            return false;
    return true;
}

bool is_called(const struct ancestry *ancestry)
{
    const struct level *user = consumer(ancestry);
    return user && user->cursor.kind == CXCursor_CallExpr && user->children == 1;
}

CXCursor enclosing_function(const struct ancestry *ancestry)
{
    for (size_t depth = 0; depth < ancestry->depth; depth++) {
        CXCursor cursor = level_at(ancestry, depth)->cursor;
        if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
            cursor.kind == CXCursor_FunctionTemplate)
            return cursor;
    }
    return clang_getNullCursor();
}
