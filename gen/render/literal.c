#include "render/literal.h"

#include "base/memory.h"

#include <string.h>

const char *literal_of_bytes(const char *bytes, size_t length)
{
    struct text text = {0};
    text_put(&text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\n')
            text_put(&text, "\\n");
        else if (byte == '"' || byte == '\\' || (byte == '?' && i && bytes[i - 1] == '?'))
            text_format(&text, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            text_format(&text, "\\%03o", byte);
        else
            text_add(&text, &bytes[i], 1);
    }
    text_put(&text, "\"");
    return text_string(&text);
}

const char *literal_of(const char *string)
{
    return literal_of_bytes(string, strlen(string));
}
