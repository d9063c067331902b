#include "capture.h"

#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *sink;
static int original;

void capture_stderr(void)
{
    sink = tmpfile();
    original = dup(STDERR_FILENO);
    if (!sink || original < 0 || dup2(fileno(sink), STDERR_FILENO) < 0)
        abort();
}

char *captured_stderr(void)
{
    if (dup2(original, STDERR_FILENO) < 0)
        abort();
    close(original);
    char *text = read_stream(sink);
    (void)fclose(sink);
    return text;
}
