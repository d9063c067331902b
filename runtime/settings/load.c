/* A file's bytes, into memory. */
#include "layers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number of bytes read, at most `size`; or -1 with errno set. */
static ssize_t read_file(const char *path, char *buffer, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return -1;
    size_t length = 0;
    ssize_t got;
    do {
        got = read(file, buffer + length, size - length);
        if (got > 0)
            length += (size_t)got;
    } while (got > 0 || (got < 0 && errno == EINTR));
    int error = errno;
    close(file);
    errno = error;
    return got < 0 ? -1 : (ssize_t)length;
}

int async__settings_read(const char *path, struct settings_source *source,
                         struct settings_errors *errors)
{
    struct report report = async__report_start(errors);
    struct place place = {path, 0, LAYER_FILE};
    *source = (struct settings_source){.name = path};
    char *text = malloc(SETTINGS_MAX_FILE + 1);
    if (!text) {
        async__report_no_memory(&report, place);
        return report.status;
    }
    ssize_t length = read_file(path, text, SETTINGS_MAX_FILE + 1);
    if (length < 0 || length > SETTINGS_MAX_FILE) {
        if (length < 0)
            async__report(&report, place, "cannot read the settings: %s", strerror(errno));
        else
            async__report(&report, place, "the settings are larger than 1 MB");
        free(text);
        return report.status;
    }
    text[length] = '\0';
    source->text = text;
    source->length = (size_t)length;
    return 0;
}
