/* Checksums and word counts of files and folders: one call a file, fanned out on a pool. */
#include "digest.async.h"

#include <dirent.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct job {
    struct job *next;
    ASYNC_FUTURE(struct digest) digest;
    char path[];
};

struct batch {
    struct job *first, **end;
    bool failed;
};

static void submit_file(struct batch *batch, const char *path)
{
    size_t size = strlen(path) + 1;
    struct job *job = malloc(sizeof *job + size);
    if (!job)
        err(1, "%s", path);
    memcpy(job->path, path, size);
    job->digest = digest_file_async(path); /* returns at once, with its own copy of the path */
    job->next = NULL;
    *batch->end = job;
    batch->end = &job->next;
}

/* Submits the regular files below a folder, in order of name. Links are not followed. */
static void submit_folder(struct batch *batch, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        warn("cannot list %s", folder);
        batch->failed = true;
        return;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path;
        if (asprintf(&path, "%s/%s", folder, name) < 0)
            err(1, "%s", folder);
        struct stat status;
        if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
            submit_file(batch, path);
        else if (S_ISDIR(status.st_mode) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            submit_folder(batch, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* Waits for each job in turn, prints it and frees it. */
static void report(struct batch *batch)
{
    uintmax_t files = 0, bytes = 0, words = 0;
    printf("%10s %9s %7s  %-9s %s\n", "checksum", "bytes", "words", "thread", "file");
    for (struct job *job; (job = batch->first);) {
        struct digest digest;
        int error = async_get(job->digest, &digest);
        if (error) {
            warnx("%s: %s", async_error_message(job->digest), async_strerror(error));
            batch->failed = true;
        } else {
            printf("%10" PRIu32 " %9ju %7ju  %-9s %s\n", digest.checksum, digest.bytes,
                   digest.words, digest.thread, job->path);
            files++;
            bytes += digest.bytes;
            words += digest.words;
        }
        async_release(job->digest);
        batch->first = job->next;
        free(job);
    }
    printf("%ju files, %ju bytes, %ju words\n", files, bytes, words);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: demo FILE_OR_FOLDER...");

    struct batch batch = {.end = &batch.first};
    for (int i = 1; i < argc; i++) {
        struct stat status;
        if (stat(argv[i], &status) == 0 && S_ISDIR(status.st_mode))
            submit_folder(&batch, argv[i]);
        else
            submit_file(&batch, argv[i]);
    }
    report(&batch);
    return batch.failed;
}
