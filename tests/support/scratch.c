#include "scratch.h"

#include <asyncgen/runtime.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(bool succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        abort();
    }
}

struct scratch scratch_file(const char *text)
{
    struct scratch file;
    const char *folder = getenv("TMPDIR");
    (void)snprintf(file.path, sizeof file.path, "%s/asyncgen-XXXXXX", folder ? folder : "/tmp");
    int fd = mkstemp(file.path);
    size_t length = strlen(text);
    require(fd >= 0 && write(fd, text, length) == (ssize_t)length && close(fd) == 0, file.path);
    return file;
}

char *read_stream(FILE *stream)
{
    require(fseek(stream, 0, SEEK_END) == 0, "fseek");
    long length = ftell(stream);
    require(length >= 0 && fseek(stream, 0, SEEK_SET) == 0, "fseek");
    char *text = calloc((size_t)length + 1, 1);
    require(text && fread(text, 1, (size_t)length, stream) == (size_t)length, "fread");
    return text;
}

char *read_file(const char *path)
{
    FILE *stream = fopen(path, "r");
    require(stream != NULL, path);
    char *text = read_stream(stream);
    (void)fclose(stream);
    return text;
}

int restart_with(const char *settings)
{
    async_shutdown();
    struct scratch file = scratch_file(settings);
    setenv("ASYNC_SETTINGS", file.path, 1);
    int error = async_init();
    unsetenv("ASYNC_SETTINGS");
    unlink(file.path);
    return error;
}
