#include "validate/words.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

const char *words_of(const char *name)
{
    struct text words = {0};
    text_put(&words, "_");
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            text_put(&words, "_");
        char letter = (char)(isalpha((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
        text_add(&words, &letter, 1);
    }
    text_put(&words, "_");
    return text_string(&words);
}

bool name_has(const char *name, const char *signs)
{
    const char *words = words_of(name);
    for (const char *sign = signs; *sign; sign += strspn(sign, " ")) {
        size_t length = strcspn(sign, " ");
        if (memmem(words, strlen(words), sign, length))
            return true;
        sign += length;
    }
    return false;
}
