#include "read/traits.h"

#include "read/marks.h"
#include "read/sugar.h"

#include <string.h>

/* The name as the table below has it: "weak" for __weak__. */
static bool is_named(const char *spelt, const char *name)
{
    return strcmp(spelt, name) == 0 || strcmp(spelt, format("__%s__", name)) == 0;
}

/* libclang has no kind of cursor for these attributes. */
static void read_unexposed(CXCursor attribute, struct function *function)
{
    /* The proxy and the body share a declaration, so both would have the attribute. */
    static const char *const unshareable[] = {"constructor",   "destructor",   "weak",  "weakref",
                                              "alias",         "ifunc",        "naked", "interrupt",
                                              "returns_twice", "target_clones"};
    const char *name = attribute_name(attribute);
    if (is_named(name, "noreturn") || strcmp(name, "_Noreturn") == 0)
        function->traits |= TRAIT_NORETURN;
    for (size_t i = 0; i < COUNT_OF(unshareable); i++)
        if (is_named(name, unshareable[i]))
            function->unshareable = unshareable[i];
}

static enum CXChildVisitResult read_attribute(CXCursor child, CXCursor parent, CXClientData data)
{
    struct function *function = data;
    (void)parent;
    if (child.kind == CXCursor_AsmLabelAttr)
        function->traits |= TRAIT_ASM_LABEL;
    else if (child.kind == CXCursor_PureAttr)
        function->traits |= TRAIT_PURE;
    else if (child.kind == CXCursor_ConstAttr)
        function->traits |= TRAIT_CONST;
    else if (child.kind == CXCursor_VisibilityAttr)
        function->visibility = cursor_name(child);
    else if (child.kind == CXCursor_UnexposedAttr)
        read_unexposed(child, function);
    return clang_isAttribute(child.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

/* These show only in the printed type, after the parameters. */
static void read_type_attributes(CXType type, struct function *function)
{
    static const char opening[] = " __attribute__";
    struct text attributes = {0};
    const char *at = skip_brackets(spelling_parse(printed(type)).after);
    while (at && starts_with(at, opening)) {
        const char *end = skip_brackets(at);
        const char *attribute = copy_text(at + 1, end ? (size_t)(end - at - 1) : 0);
        if (strcmp(attribute, "__attribute__((noreturn))") == 0)
            function->traits |= TRAIT_NORETURN;
        else
            text_format(&attributes, "%s ", attribute);
        at = end;
    }
    function->type_attributes = text_string(&attributes);
    if (attributes.length || clang_getFunctionTypeCallingConv(type) != CXCallingConv_C)
        function->traits |= TRAIT_CONVENTION;
}

void read_traits(CXCursor declaration, struct function *function)
{
    CXType type = canonical(clang_getCursorType(declaration));
    clang_visitChildren(declaration, read_attribute, function);
    read_type_attributes(type, function);
    if (clang_getCursorLinkage(declaration) == CXLinkage_Internal)
        function->traits |= TRAIT_STATIC;
    if (clang_Cursor_isFunctionInlined(declaration))
        function->traits |= TRAIT_INLINE;
    if (clang_isCursorDefinition(declaration))
        function->traits |= TRAIT_DEFINED;
    if (type.kind == CXType_FunctionNoProto)
        function->traits |= TRAIT_UNPROTOTYPED;
    else if (clang_isFunctionTypeVariadic(type))
        function->traits |= TRAIT_VARIADIC;
}
