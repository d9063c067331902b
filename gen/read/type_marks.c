#include "read/type_marks.h"

#include "read/marks.h"
#include "read/sugar.h"

#include <string.h>

/* What every declaration of one typedef or tag has in common. */
static const char *type_key(CXCursor declaration)
{
    if (declaration.kind == CXCursor_TypedefDecl)
        return cursor_name(declaration);
    return keep_string(clang_getCursorUSR(declaration));
}

void see_type_declaration(struct type_marks *marks, CXCursor declaration)
{
    if (declaration.kind == CXCursor_TypedefDecl &&
        !table_get(&marks->typedefs, type_key(declaration)))
        table_put(&marks->typedefs, type_key(declaration), keep_cursor(declaration));
    struct list markers = markers_of(declaration);
    for (size_t i = 0; i < markers.count; i++) {
        struct marker *marker = markers.items[i];
        if (!marker_is_lifetime(*marker))
            continue;
        const char *key = type_key(declaration);
        struct marker *kept = table_get(&marks->markers, key);
        if (kept)
            merge_marker(kept, *marker);
        else
            table_put(&marks->markers, key, marker);
    }
}

/* As unwrap, and also from typeof(name) to that typedef, for which libclang has no query. */
static CXType next_in_chain(const struct type_marks *marks, CXType type)
{
    const char *text = type.kind == CXType_Unexposed ? printed(type) : "";
    const char *open = strrchr(text, '(');
    if (!open)
        return unwrap(type);
    const CXCursor *named =
        table_get(&marks->typedefs, copy_text(open + 1, strcspn(open + 1, ")")));
    bool is_same = named && canonical(clang_getCursorType(*named)).kind == canonical(type).kind;
    return is_same ? clang_getCursorType(*named) : unwrap(type);
}

struct marker marker_of_type(const struct type_marks *marks, CXType type)
{
    CXType whole = canonical(type);
    const struct marker *marker = NULL;
    /* A marker on a function type is about the function's result. */
    if (!marks->markers.count || is_function(whole))
        return NO_MARKER;
    for (; !marker && type.kind != CXType_Invalid; type = next_in_chain(marks, type))
        if (type.kind == CXType_Typedef)
            marker = table_get(&marks->markers, type_key(clang_getTypeDeclaration(type)));
    if (!marker && whole.kind == CXType_Record)
        marker = table_get(&marks->markers, type_key(clang_getTypeDeclaration(whole)));
    return marker ? *marker : NO_MARKER;
}

struct marker inherited_marker(const struct type_marks *marks, CXType type,
                               const struct type *described)
{
    const struct element *element = &described->element;
    struct marker marker = marker_of_type(marks, type);
    if (marker.kind != MARKER_NONE || described->kind != TYPE_POINTER)
        return marker;
    if (is_array(canonical(type)) && !element->is_char)
        return NO_MARKER;
    if (!element->is_record && !element->is_char && !element->is_void)
        return NO_MARKER;
    marker = marker_of_type(marks, target_of(type));
    /*
     * A pointer to const does not inherit ASYNC_OWN, because the caller may only be showing the
     * object. Any other pointer does not inherit ASYNC_CLONE, because changes would go to the copy.
     */
    return marker.kind == (element->is_const ? MARKER_OWN : MARKER_CLONE) ? NO_MARKER : marker;
}
