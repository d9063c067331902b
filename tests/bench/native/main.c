/* A C or C++ contender: warms up, then prints one sample a round. */
#include "jobs.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static char further_figures[128];

void add_figure(double value)
{
    size_t used = strlen(further_figures);
    snprintf(further_figures + used, sizeof further_figures - used, " %.3f", value);
}

static void set_option(struct options *options, char *argument)
{
    const char *name = strsep(&argument, "=");
    if (!argument)
        die("expected NAME=VALUE, not '%s'", name);
    if (strcmp(name, "job") == 0)
        options->job = argument;
    else if (strcmp(name, "variant") == 0)
        options->variant = argument;
    else if (strcmp(name, "payload") == 0)
        options->payload = argument;
    else if (strcmp(name, "arrivals") == 0)
        options->arrivals = argument;
    else if (strcmp(name, "rate") == 0)
        options->rate = parse_count(name, argument);
    else if (strcmp(name, "body") == 0)
        options->body = parse_count(name, argument);
    else if (strcmp(name, "size") == 0)
        options->size = parse_count(name, argument);
    else if (strcmp(name, "workers") == 0)
        options->workers = parse_count(name, argument);
    else if (strcmp(name, "producers") == 0)
        options->producers = parse_count(name, argument);
    else if (strcmp(name, "capacity") == 0)
        options->capacity =
            strcmp(argument, "unbounded") == 0 ? UNBOUNDED_CAPACITY : parse_count(name, argument);
    else if (strcmp(name, "millis") == 0)
        options->millis = parse_count(name, argument);
    else if (strcmp(name, "rounds") == 0)
        options->rounds = parse_count(name, argument);
    else
        die("unknown option '%s'", name);
}

static const struct job *find_job(const struct job *jobs, const char *name)
{
    for (; jobs && jobs->name; jobs++)
        if (strcmp(jobs->name, name) == 0)
            return jobs;
    return NULL;
}

static double sample(const struct job *job, const struct options *options)
{
    int64_t end = wall_ns() + options->millis * 1000000;
    double total = 0;
    int batches = 0;
    do {
        further_figures[0] = '\0';
        total += job->run(options);
        batches++;
    } while (wall_ns() < end);
    return total / batches;
}

static bool another_round(const struct options *options, long done)
{
    return options->rounds ? done < options->rounds : getchar() == '\n';
}

int main(int argc, char **argv)
{
    struct options options = {.job = "",
                              .variant = "",
                              .payload = "word",
                              .arrivals = "even",
                              .workers = 1,
                              .producers = 1};
    for (int i = 1; i < argc; i++)
        set_option(&options, argv[i]);
    const struct job *job = find_job(shared_jobs, options.job);
    if (!job)
        job = find_job(peer.own_jobs, options.job);
    if (!job)
        die("unknown job '%s'", options.job);
    if (options.size == 0 || options.workers == 0)
        die("size and workers must be above zero");

    setvbuf(stdout, NULL, _IOLBF, 0);
    tally_forbid();
    peer.start(&options);
    sample(job, &options);
    puts("ready");
    for (long done = 0; another_round(&options, done); done++)
        printf("%.3f%s\n", sample(job, &options), further_figures);
    return 0;
}
