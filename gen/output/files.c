#include "output/files.h"

#include "base/file.h"
#include "base/report.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A failure here shows when the file is opened. */
static void make_folders(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        (void)mkdir(copy_text(path, (size_t)(slash - path)), 0777);
}

static const char *draft_path(const struct output *output)
{
    return format("%s.%ld.tmp", output->path, (long)getpid());
}

static bool refuse(const struct output *output, const char *why)
{
    report_error(IN_FILE(output->path), "cannot write it: %s", why);
    return false;
}

static bool write_draft(const struct output *output)
{
    struct stat status;
    if (stat(output->path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse(output, "it is not a regular file");
    make_folders(output->path);
    FILE *file = fopen(draft_path(output), "we");
    if (!file)
        return refuse(output, strerror(errno));
    const struct text *contents = &output->contents;
    bool written = fwrite(text_string(contents), 1, contents->length, file) == contents->length;
    int error = errno;
    if (fclose(file) != 0)
        return refuse(output, strerror(errno));
    return written || refuse(output, strerror(error));
}

static bool is_up_to_date(const struct output *output)
{
    struct stat status;
    size_t length = 0;
    if (output->is_stamp || stat(output->path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const char *old = read_text(output->path, &length);
    return old && length == output->contents.length &&
           memcmp(old, text_string(&output->contents), length) == 0;
}

static bool replace_all(const struct list *outputs)
{
    /* An interrupt waits, so that it leaves neither drafts nor a mixture of old and new. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    bool good = true;
    for (size_t i = 0; good && i < outputs->count; i++)
        good = write_draft(outputs->items[i]);
    for (size_t i = 0; i < outputs->count; i++) {
        const struct output *output = outputs->items[i];
        if (good && rename(draft_path(output), output->path) != 0)
            good = refuse(output, strerror(errno));
        if (!good)
            unlink(draft_path(output));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return good;
}

bool write_outputs(const struct list *outputs)
{
    struct list changed = {0};
    for (size_t i = 0; i < outputs->count; i++)
        if (!is_up_to_date(outputs->items[i]))
            list_add(&changed, outputs->items[i]);
    return replace_all(&changed);
}
