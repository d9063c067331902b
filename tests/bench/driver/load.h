/* How much CPU the rest of the machine used, which says whether to trust a figure. */
#ifndef BENCH_LOAD_H
#define BENCH_LOAD_H

struct load_mark {
    double wall, foreign; /* seconds */
};

/* Our children count as ours only once they have been waited for: mark when none is alive. */
struct load_mark mark_load(void);
/* The average number of CPUs that other processes kept busy since `start`. */
double foreign_load(struct load_mark start);

#endif
