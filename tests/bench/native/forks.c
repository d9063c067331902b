#include "forks.h"

#include "system.h"

#include <stdlib.h>
#include <string.h>

enum {
    HASH_ROUNDS = 16,
    BRANCHES = 8,
    BRANCHING_CHANCE = 1245, /* in 10,000, so that a node has 0.996 children on average */
    INSERTED_SORT = 16
};

bool place_queen(struct board *board, int column)
{
    for (int row = 0; row < board->rows; row++) {
        int distance = abs(board->columns[row] - column);
        if (distance == 0 || distance == board->rows - row)
            return false;
    }
    board->columns[board->rows++] = (int8_t)column;
    return true;
}

long queens_plainly(struct board board, int first, int count)
{
    if (count > 1)
        return queens_plainly(board, first, count / 2) +
               queens_plainly(board, first + count / 2, count - count / 2);
    if (!place_queen(&board, first))
        return 0;
    return board.rows == board.size ? 1 : queens_plainly(board, 0, board.size);
}

uint64_t tree_child(uint64_t parent, long index)
{
    uint64_t state = parent + (uint64_t)index;
    for (int i = 0; i < HASH_ROUNDS; i++)
        state = scramble(state);
    return state;
}

long tree_children(uint64_t node)
{
    return (node >> 1) % 10000 < BRANCHING_CHANCE ? BRANCHES : 0;
}

long tree_plainly(uint64_t parent, long first, long count)
{
    if (count > 1)
        return tree_plainly(parent, first, count / 2) +
               tree_plainly(parent, first + count / 2, count - count / 2);
    uint64_t node = tree_child(parent, first);
    long children = tree_children(node);
    return 1 + (children ? tree_plainly(node, 0, children) : 0);
}

struct stretch first_half(struct stretch whole)
{
    return (struct stretch){whole.numbers, whole.spare, whole.count / 2};
}

struct stretch second_half(struct stretch whole)
{
    long half = whole.count / 2;
    return (struct stretch){whole.numbers + half, whole.spare + half, whole.count - half};
}

void merge_halves(struct stretch whole)
{
    long half = whole.count / 2, left = 0, right = half, out = 0;
    memcpy(whole.spare, whole.numbers, (size_t)half * sizeof *whole.spare);
    while (left < half && right < whole.count) {
        int32_t a = whole.spare[left], b = whole.numbers[right];
        whole.numbers[out++] = b < a ? b : a;
        right += b < a;
        left += b >= a;
    }
    memcpy(whole.numbers + out, whole.spare + left, (size_t)(half - left) * sizeof *whole.spare);
}

void sort_plainly(struct stretch whole)
{
    if (whole.count > INSERTED_SORT) {
        sort_plainly(first_half(whole));
        sort_plainly(second_half(whole));
        merge_halves(whole);
        return;
    }
    for (long i = 1; i < whole.count; i++) {
        int32_t number = whole.numbers[i];
        long place = i;
        for (; place > 0 && whole.numbers[place - 1] > number; place--)
            whole.numbers[place] = whole.numbers[place - 1];
        whole.numbers[place] = number;
    }
}
