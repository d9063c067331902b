/* A libFuzzer target. Its input is up to six parts divided by '~': three files, three variables. */
#include "invariants.h"

#include <stdlib.h>
#include <string.h>

enum {
    FILES = 3,
    VARIABLES = 3
};

static const struct marked_function functions[] = {{"f", "default", 0, false, false},
                                                   {"F", "a", 1, false, true},
                                                   {"own", "a", 1, true, true},
                                                   {"f_no", "default", 2, true, false}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings_source files[FILES] = {
        {.name = "a.ini"}, {.name = "b.ini"}, {.name = "run.ini"}};
    char *variables[VARIABLES + 1] = {NULL};
    for (size_t part = 0; size && part < FILES + VARIABLES; part++) {
        const uint8_t *end = memchr(data, '~', size);
        size_t length = end ? (size_t)(end - data) : size;
        if (part < FILES) {
            files[part].text = (const char *)data;
            files[part].length = length;
        } else {
            variables[part - FILES] = strndup((const char *)data, length);
        }
        data += length + (end != NULL);
        size -= length + (end != NULL);
    }
    const char *fault = broken_invariant(&(struct settings_layers){
        files, 2, &files[2], variables, 2, functions, sizeof functions / sizeof *functions});
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        abort();
    }
    for (size_t i = 0; i < VARIABLES; i++)
        free(variables[i]);
    return 0;
}
