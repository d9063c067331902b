#include "read/marks.h"

#include "model/spelling.h"
#include "read/prototype.h"
#include "read/sugar.h"

#include <string.h>

static struct marker marker_at(CXCursor attribute)
{
    return marker_parse(cursor_name(attribute), cursor_place(attribute));
}

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData markers)
{
    (void)parent;
    if (child.kind == CXCursor_AnnotateAttr) {
        struct marker *marker = allocate(sizeof *marker);
        *marker = marker_at(child);
        if (marker->kind != MARKER_NONE)
            list_add(markers, marker);
    }
    /* Attributes come first. */
    return clang_isAttribute(child.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

struct list markers_of(CXCursor declaration)
{
    struct list markers = {0};
    if (clang_Cursor_hasAttrs(declaration))
        clang_visitChildren(declaration, collect, &markers);
    return markers;
}

struct marker first_lifetime_marker(CXCursor declaration)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker_is_lifetime(*marker))
            return *marker;
    }
    return NO_MARKER;
}

static enum CXChildVisitResult find_message(CXCursor child, CXCursor parent, CXClientData found)
{
    if (child.kind == CXCursor_StringLiteral) {
        const char *quoted = cursor_name(child);
        if (*quoted == '"')
            *(struct marker *)found =
                marker_parse(copy_text(quoted + 1, strlen(quoted) - 2), cursor_place(parent));
    }
    return CXChildVisit_Continue;
}

struct marker region_marker(CXCursor assertion)
{
    struct marker marker = NO_MARKER;
    clang_visitChildren(assertion, find_message, &marker);
    return marker;
}

void merge_marker(struct marker *kept, struct marker marker)
{
    if (kept->kind == MARKER_NONE) {
        *kept = marker;
    } else if (!marker_equal(*kept, marker)) {
        report_error(marker.place, "%s disagrees with %s at line %u", marker_spelling(marker),
                     marker_spelling(*kept), kept->place.line);
        report_cure("keep one of them");
    }
}

void merge_markers_of_kind(struct marker *kept, CXCursor declaration, enum marker_kind kind)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        if (marker->kind == kind)
            merge_marker(kept, *marker);
    }
}

static bool is_type(CXCursor declaration)
{
    return declaration.kind == CXCursor_TypedefDecl || declaration.kind == CXCursor_StructDecl ||
           declaration.kind == CXCursor_UnionDecl;
}

static void report_misplaced(struct marker marker, const char *target)
{
    if (marker_is_lifetime(marker)) {
        report_error(marker.place, "%s means nothing on %s", marker_spelling(marker), target);
        report_cure("put it before a marked function or its parameter, in a typedef, or between "
                    "'struct' and the tag");
    } else if (marker.kind == MARKER_DEFAULT) {
        report_error(marker.place, "%s is on %s, which is not a parameter or a named member",
                     marker_spelling(marker), target);
        report_cure("put it before a parameter of a marked function, or a member of a struct");
    } else if (marker_orders(marker)) {
        report_error(marker.place, "%s is on %s, which is not a marked function's parameter",
                     marker_spelling(marker), target);
        report_cure("put it before a parameter, inside the brackets of a marked function");
    } else {
        report_error(marker.place, "%s is on %s, which is not a function", marker_spelling(marker),
                     target);
        report_cure("put it before a function's declaration");
    }
}

static bool is_text_member(CXCursor declaration)
{
    CXType type = canonical(clang_getCursorType(declaration));
    while (is_array(type))
        type = canonical(target_of(type));
    return declaration.kind == CXCursor_FieldDecl && type.kind == CXType_Pointer &&
           is_character(target_of(type));
}

/* `is_parameter` is false for a parameter of a function pointer, which takes no markers. */
static bool belongs_on(struct marker marker, CXCursor declaration, bool is_parameter)
{
    if (marker_orders(marker))
        return is_parameter;
    if (marker.kind == MARKER_DEFAULT)
        return is_parameter ||
               (declaration.kind == CXCursor_FieldDecl && is_identifier(cursor_name(declaration)));
    if (marker.kind == MARKER_STRING && is_text_member(declaration))
        return true;
    if (declaration.kind == CXCursor_FunctionDecl)
        return true;
    return marker_is_lifetime(marker) && (is_parameter || is_type(declaration));
}

static void check_own_markers(CXCursor declaration, bool is_parameter)
{
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = markers.items[i];
        const char *name = cursor_name(declaration);
        if (!belongs_on(*marker, declaration, is_parameter))
            report_misplaced(*marker, is_identifier(name) ? format("'%s'", name) : "this");
    }
}

/* `owner` may be a function, or a typedef that can declare one. */
static bool is_parameter_of(CXCursor parameter, CXCursor owner)
{
    if (owner.kind != CXCursor_FunctionDecl && owner.kind != CXCursor_TypedefDecl)
        return false;
    struct list parameters = prototype_of(owner).parameters;
    for (size_t i = 0; i < parameters.count; i++)
        if (clang_equalCursors(parameter, *(const CXCursor *)parameters.items[i]))
            return true;
    return false;
}

static enum CXChildVisitResult check_child(CXCursor child, CXCursor parent, CXClientData unused)
{
    (void)unused;
    bool is_tag = is_type(child) || child.kind == CXCursor_EnumDecl;
    /* A tag defined within another declaration is also visited beside it. */
    if (!clang_isDeclaration(child.kind) ||
        (is_tag && parent.kind != CXCursor_StructDecl && parent.kind != CXCursor_UnionDecl))
        return CXChildVisit_Continue;
    if (clang_Cursor_hasAttrs(child))
        check_own_markers(child, is_parameter_of(child, parent));
    return CXChildVisit_Recurse;
}

void report_misplaced_markers(CXCursor declaration)
{
    check_own_markers(declaration, false);
    clang_visitChildren(declaration, check_child, NULL);
}

/* The token at a location, where it is spelt: in a macro's definition, if it comes from one. */
static const char *spelt_token(CXTranslationUnit tu, CXSourceLocation location,
                               CXSourceLocation *where)
{
    CXToken *tokens;
    unsigned count;
    clang_tokenize(tu, clang_getRange(location, location), &tokens, &count);
    const char *token = count ? keep_string(clang_getTokenSpelling(tu, tokens[0])) : "";
    *where = count ? clang_getTokenLocation(tu, tokens[0]) : clang_getNullLocation();
    clang_disposeTokens(tu, tokens, count);
    return token;
}

const char *attribute_name(CXCursor attribute)
{
    struct unit unit = {.tu = clang_Cursor_getTranslationUnit(attribute)};
    CXSourceLocation where;
    const char *name = spelt_token(unit.tu, clang_getCursorLocation(attribute), &where);
    const char *text = unit_text_at(&unit, where);
    text += word_length(text);
    text += strspn(text, " ");
    if (!starts_with(text, "::"))
        return name;
    text += strspn(text, ": ");
    return copy_text(text, word_length(text));
}

bool is_in_marker(const struct unit *unit, CXSourceLocation location)
{
    CXSourceLocation where;
    spelt_token(unit->tu, location, &where);
    return starts_with(unit_text_at(unit, where), "__annotate__(\"asyncgen:\"");
}
