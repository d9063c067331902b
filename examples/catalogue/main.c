/* Looks up the labels of every sub-category in three ways, and times each. */
#include "catalogue.async.h"

#include <err.h>
#include <sqlite3.h>
#include <stdio.h>
#include <time.h>

struct search {
    const char *database;
    int64_t *ids;
    size_t count;
};

static void print_labels(int64_t category, const char *labels)
{
    printf("%jd: %s\n", (intmax_t)category, labels ? labels : "no labels");
}

static bool serially(const struct search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        char *labels;
        int code = read_labels(search->database, search->ids[i], &labels);
        if (code)
            warnx("category %jd: %s", (intmax_t)search->ids[i], sqlite3_errstr(code));
        else
            print_labels(search->ids[i], labels);
        free(labels);
        if (code)
            return false;
    }
    return true;
}

/* When the pool and its queue are full, caller-runs has this thread do a lookup itself. */
static ASYNC_FUTURE(char *) * submit_all(const struct search *search)
{
    ASYNC_FUTURE(char *) *lookups = calloc(search->count, sizeof *lookups);
    if (!lookups)
        err(1, "cannot submit");
    for (size_t i = 0; i < search->count; i++)
        lookups[i] = find_labels_async(search->database, search->ids[i]);
    return lookups;
}

static bool with_futures(const struct search *search)
{
    ASYNC_FUTURE(char *) *lookups = submit_all(search);
    bool succeeded = true;
    for (size_t i = 0; i < search->count; i++) {
        char *labels; /* lent by async_get, and freed by async_release */
        if (async_get(lookups[i], &labels)) {
            warnx("%s", async_error_message(lookups[i]));
            succeeded = false;
        } else {
            print_labels(search->ids[i], labels);
        }
        async_release(lookups[i]);
    }
    free(lookups);
    return succeeded;
}

static bool with_gather(const struct search *search)
{
    ASYNC_FUTURE(char *) *lookups = submit_all(search);
    ASYNC_FUTURE(char **) all = async_gather(lookups, search->count);
    free(lookups);

    char **labels; /* lent too: the array and every string in it */
    int error = async_get(all, &labels);
    if (error)
        warnx("%s", async_error_message(all));
    for (size_t i = 0; !error && i < search->count; i++)
        print_labels(search->ids[i], labels[i]);
    async_release(all);
    return !error;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool timed(const char *name, bool (*way)(const struct search *), const struct search *search)
{
    double start = now_ms();
    if (!way(search))
        return false;
    fprintf(stderr, "%s: %.1f ms\n", name, now_ms() - start);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: catalogue DATABASE");

    struct search search = {.database = argv[1]};
    int code = read_subcategories(search.database, &search.ids, &search.count);
    if (code || !search.count) {
        free(search.ids);
        errx(1, "%s: %s", search.database, code ? sqlite3_errstr(code) : "no sub-categories");
    }
    bool succeeded = timed("serially", serially, &search) &&
                     timed("with futures", with_futures, &search) &&
                     timed("with gather", with_gather, &search);
    free(search.ids);
    return !succeeded;
}
