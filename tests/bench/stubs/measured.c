#include "measured.impl.h"

#include "../native/sweep.h"

enum {
    SLOW_ROUNDS = 128
};

void note(long value)
{
    tally(value);
}

void note_slowly(long value)
{
    uint64_t state = (uint64_t)value + 1;
    for (int i = 0; i < SLOW_ROUNDS; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    /* Xorshift never reaches zero, which no compiler knows. */
    tally(state ? value : -1);
}

void note_text(const char *text)
{
    tally((text[0] & 63) | (text[1] & 63) << 6 | (text[TEXT_LENGTH - 2] & 63) << 12 |
          (text[TEXT_LENGTH - 1] & 63) << 18);
}

void note_block(const int64_t *words)
{
    tally((words[0] + words[BLOCK_WORDS - 1]) / 2);
}

void note_difference(long left, long right)
{
    tally(left - right);
}

void note_request(long index)
{
    serve_request(index);
}

long reply(long value)
{
    return answer(value);
}

void hold(void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
}

long fib(int n)
{
    if (n < 2)
        return n;
    fib_mark(n);
    struct fib_frame left;
    fib_fork(&left, n - 1);
    long right = fib_direct(n - 2);
    return fib_join(&left) + right;
}

long queens(struct board board, int first, int count)
{
    if (count > 1) {
        struct queens_frame left;
        queens_fork(&left, board, first, count / 2);
        long right = queens_direct(board, first + count / 2, count - count / 2);
        return queens_join(&left) + right;
    }
    if (!place_queen(&board, first))
        return 0;
    return board.rows == board.size ? 1 : queens_direct(board, 0, board.size);
}

long tree(uint64_t parent, long first, long count)
{
    if (count > 1) {
        struct tree_frame left;
        tree_fork(&left, parent, first, count / 2);
        long right = tree_direct(parent, first + count / 2, count - count / 2);
        return tree_join(&left) + right;
    }
    uint64_t node = tree_child(parent, first);
    long children = tree_children(node);
    return 1 + (children ? tree_direct(node, 0, children) : 0);
}

void sort(struct stretch whole)
{
    if (whole.count < FORKED_SORT) {
        sort_plainly(whole);
        return;
    }
    struct sort_frame left;
    sort_fork(&left, first_half(whole));
    sort_direct(second_half(whole));
    sort_join(&left);
    merge_halves(whole);
}
