#include "read/sugar.h"

#include <ctype.h>
#include <string.h>

CXCursor *keep_cursor(CXCursor cursor)
{
    return copy_object(&cursor, sizeof cursor);
}

CXType canonical(CXType type)
{
    return clang_getCanonicalType(type);
}

const char *printed(CXType type)
{
    return keep_string(clang_getTypeSpelling(type));
}

/* In place of a name it prints a place, as in "struct (unnamed at a.h:3:1)". */
bool is_nameless(CXType type)
{
    for (const char *at = printed(type); (at = strchr(at, ':')); at++)
        if (isdigit((unsigned char)at[1]))
            return true;
    return false;
}

bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

bool is_character(CXType type)
{
    enum CXTypeKind kind = canonical(type).kind;
    return kind == CXType_Char_S || kind == CXType_Char_U || kind == CXType_SChar ||
           kind == CXType_UChar;
}

bool is_from_system(CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    return clang_isDeclaration(declaration.kind) &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
}

CXType unwrap(CXType type)
{
    if (type.kind == CXType_Typedef)
        return clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type)
                                          : (CXType){.kind = CXType_Invalid};
}

CXType target_of(CXType type)
{
    while (unwrap(type).kind != CXType_Invalid)
        type = unwrap(type);
    if (type.kind != CXType_Pointer && !is_array(type))
        type = canonical(type);
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}
