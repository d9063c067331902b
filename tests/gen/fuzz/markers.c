/*
 * libFuzzer target for the arguments of markers. Whatever count is accepted must stay one
 * expression on one line, since it is pasted into generated code, and must read every parameter
 * through the frame.
 */
#include "model/count.h"
#include "model/names.h"
#include "render/literal.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void try_count(const char *count)
{
    struct slot parameters[] = {{.name = "v", .variable = "v"}, {.name = "n", .variable = "n_"}};
    struct function function = {.parameters = parameters, .parameter_count = 2};
    const char *why;
    const char *code = count_translate(&function, &parameters[0], count, &why);
    require((code == NULL) == (why != NULL));
    if (!code)
        return;
    require(!strpbrk(code, ";{}#\"'\\\n\001\002\003") && !strstr(code, "/*") &&
            !strstr(code, "//"));
    const char *end = skip_brackets(strchr(code, '('));
    require(end && !*end);
    require(!parameters[0].sizes_another);
    require(!parameters[1].sizes_another || strstr(code, COUNT_FRAME "->n_"));
}

static void try_marker(const char *tag, const char *argument)
{
    struct marker marker = marker_parse(format("asyncgen:%s%s", tag, argument), NOWHERE);
    require(marker.kind != MARKER_NONE && strcmp(marker.argument, argument) == 0);
    require(strncmp(marker_spelling(marker), "ASYNC", 5) == 0);
    require(marker_orders(marker) == (strcmp(tag, "key") == 0 || strcmp(tag, "priority") == 0));
    require(!marker_orders(marker) || !marker_is_lifetime(marker));
    const char *release = marker_handler(marker, ROLE_RELEASE);
    require(!release || !is_identifier(release) || !strpbrk(release, " (),;\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = copy_text((const char *)data, size);
    try_count(text);
    try_marker("on:", text);
    try_marker("own:", text);
    try_marker("shared:", text);
    try_marker("clone:", text);
    try_marker("bytes:", text);
    try_marker("as:", text);
    try_marker("key", text);
    try_marker("priority", text);

    const char *literal = literal_of_bytes(text, size);
    require(!strstr(literal, "??") && !strpbrk(literal, "\n\001\002\003"));
    const char *bound;
    struct spelling type = spelling_unqualified(spelling_parse(text));
    require(
        strstr(spelling_declare(spelling_pointer_to(spelling_element(type, &bound)), "x"), "x"));
    memory_release();
    return 0;
}
