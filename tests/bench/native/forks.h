/*
 * What the fork-join jobs do between forks. Each contender writes the recursion itself, which forks
 * the first half of its range and runs the second. peers/java/Forks.java mirrors this file.
 */
#ifndef BENCH_FORKS_H
#define BENCH_FORKS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_QUEENS = 14,
    FORKED_SORT = 512 /* a shorter stretch is sorted without forking */
};

/* Queens on the first `rows` rows. A search tries a range of columns for the next. */
struct board {
    int8_t size, rows;
    int8_t columns[MOST_QUEENS];
};

/* Adds a queen on the next row, unless another attacks that square. */
bool place_queen(struct board *board, int column);

/* The state of a node's child, which is a hash of the node's own. A search counts the nodes under a
 * range of a node's children. The root's state is 0. */
uint64_t tree_child(uint64_t parent, long index);
/* Most nodes are leaves, so the subtrees' sizes vary from one node to many thousands. */
long tree_children(uint64_t node);

/* Numbers to sort in place, with as much spare room. */
struct stretch {
    int32_t *numbers, *spare;
    long count;
};

struct stretch first_half(struct stretch whole);
struct stretch second_half(struct stretch whole);
/* Both halves must be sorted. */
void merge_halves(struct stretch whole);
void sort_plainly(struct stretch whole);

/* The same searches by ordinary recursion. */
long queens_plainly(struct board board, int first, int count);
long tree_plainly(uint64_t parent, long first, long count);

#endif
