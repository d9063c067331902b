/* The benchmark's driver. It works in its own folder, where the contenders are and its output goes.
 */
#include "../native/system.h"
#include "chart.h"
#include "race.h"
#include "report.h"
#include "sweep.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_ROUNDS = 5
};

struct request {
    struct rules rules;
    const char *only; /* NULL is every workload */
    const char *alone;
};

static void print_help(void)
{
    printf("usage: driver [--only=NAME,...] [--peers=NAME,...] [--rounds=N] [--smoke]\n"
           "       driver --alone=WORKLOAD [--rounds=N]\n\n"
           "  --only    these workloads or groups; a peer here counts as one of --peers\n"
           "  --peers   these peers; " OURS " always runs\n"
           "  --rounds  samples of each, 1 to %d (default %d)\n"
           "  --smoke   tiny batches, which check everything and measure nothing\n"
           "  --alone   become our side of one workload, for a profiler\n\nPeers:",
           MAX_ROUNDS, DEFAULT_ROUNDS);
    for (const struct rival *rival = rivals; rival->name; rival++)
        printf(" %s", rival->name);
    printf("\n\n%-10s %s\n", "Group", "Workload");
    for (const struct workload *workload = workloads; workload->name; workload++)
        printf("%-10s %-20s %s\n", workload->group, workload->name, workload->what);
}

static bool selected(const struct workload *workload, const char *only)
{
    return !only || listed(only, workload->name) || listed(only, workload->group);
}

static bool names_a_workload(const char *list)
{
    for (const struct workload *workload = workloads; workload->name; workload++)
        if (selected(workload, list))
            return true;
    return false;
}

static bool names_a_peer(const char *list)
{
    for (const struct rival *rival = rivals; rival->name; rival++)
        if (listed(list, rival->name))
            return true;
    return false;
}

static bool is_selection(const char *name)
{
    return names_a_workload(name) || names_a_peer(name);
}

static const char *checked(const char *list, const char *kind, bool (*known)(const char *name))
{
    char *copy = strdup(list);
    if (!copy)
        die("out of memory");
    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, ", ");
        if (!known(name))
            die("unknown %s '%s'; --help lists them", kind, name);
    }
    free(copy);
    return list;
}

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"only", required_argument, NULL, 'o'},
        {"peers", required_argument, NULL, 'p'},
        {"rounds", required_argument, NULL, 'r'},
        {"alone", required_argument, NULL, 'a'},
        {"smoke", no_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    struct request request = {0};
    long rounds = DEFAULT_ROUNDS;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            request.only = checked(optarg, "workload", is_selection);
            break;
        case 'p':
            request.rules.peers = checked(optarg, "peer", names_a_peer);
            break;
        case 'r':
            rounds = parse_count("--rounds", optarg);
            break;
        case 'a':
            request.alone = optarg;
            break;
        case 's':
            request.rules.smoke = true;
            break;
        case 'h':
            print_help();
            exit(EXIT_SUCCESS);
        default:
            die("--help lists the options");
        }
    }
    if (optind < argc)
        die("unexpected argument '%s'; --help lists the options", argv[optind]);
    if (rounds < 1 || rounds > MAX_ROUNDS)
        die("--rounds must be from 1 to %d", MAX_ROUNDS);
    request.rules.rounds = (int)rounds;
    if (request.only && names_a_peer(request.only)) {
        if (request.rules.peers)
            die("name the peers in --only or in --peers, not in both");
        request.rules.peers = request.only;
    }
    if (request.only && !names_a_workload(request.only))
        request.only = NULL;
    return request;
}

static FILE *create(const char *name)
{
    FILE *file = fopen(name, "w");
    if (!file)
        die("cannot create %s: %s", name, strerror(errno));
    return file;
}

static void finish(FILE *file, const char *name)
{
    if (ferror(file) | fclose(file))
        die("cannot write %s: %s", name, strerror(errno));
}

/* The Makefile leaves the processor and the versions in setup.md. */
static void describe_run(FILE *out, const struct rules *rules)
{
    fprintf(out, "- Usable CPUs: %d\n", usable_cpus());
    FILE *setup = fopen("setup.md", "r");
    if (setup) {
        for (int byte; (byte = fgetc(setup)) != EOF;)
            fputc(byte, out);
        fclose(setup);
    }
    fprintf(out, "- Rounds: %d, interleaved, or fewer for the slowest workloads\n\n",
            rules->rounds);
    if (rules->smoke)
        fputs("This was a smoke run: its figures mean nothing.\n\n", out);
}

static void write_files(const struct results *results, const struct rules *rules,
                        const char *folder)
{
    FILE *out = create("results.md");
    fputs("# Benchmark results\n\n", out);
    describe_run(out, rules);
    report_summary(out, results);
    report_sweep(out, results);
    report_targets(out, results);
    fputs("## Every configuration\n\n", out);
    for (const struct workload *workload = workloads; workload->name; workload++)
        report_workload(out, results, workload);
    finish(out, "results.md");
    printf("Wrote %s/results.md\n", folder);

    /* A plan that has headline workloads begins with them. */
    if (!is_headline(workloads))
        return;
    out = create("results.svg");
    draw_chart(out, results);
    finish(out, "results.svg");
    printf("Wrote %s/results.svg\n", folder);
}

int main(int argc, char **argv)
{
    static struct results results;
    struct request request = read_request(argc, argv);
    const char *folder = dirname(argv[0]);
    if (chdir(folder) != 0)
        die("cannot enter %s: %s", folder, strerror(errno));
    if (request.alone) {
        const struct workload *workload = find_workload(request.alone);
        if (!workload)
            die("unknown workload '%s'; --help lists them", request.alone);
        run_alone(workload, &request.rules);
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    describe_run(stdout, &request.rules);
    for (const struct workload *workload = workloads; workload->name; workload++) {
        if (!selected(workload, request.only))
            continue;
        const struct workload *first = workload;
        while (workload[1].surroundings == BESIDE_PREVIOUS && selected(workload + 1, request.only))
            workload++;
        race(&results, first, workload, &request.rules);
        for (; first <= workload; first++)
            report_workload(stdout, &results, first);
    }
    report_summary(stdout, &results);
    report_sweep(stdout, &results);
    report_targets(stdout, &results);
    write_files(&results, &request.rules, folder);

    for (int i = 0; i < results.count; i++)
        if (results.all[i].outcome == FAILED)
            die("a contender failed; see above");
    return EXIT_SUCCESS;
}
