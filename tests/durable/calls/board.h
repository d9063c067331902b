/* Memory that a test shares with the processes that it starts, where bodies say what they did. */
#ifndef TESTS_DURABLE_BOARD_H
#define TESTS_DURABLE_BOARD_H

#include <asyncgen/durable.h>
#include <stdatomic.h>

enum {
    BOARD_ENTRIES = 1024
};

/* An attempt that has started. */
struct entry {
    int value, process;
    int64_t time; /* by the monotonic clock */
    char id[ASYNC_ID_SIZE];
};

struct board {
    atomic_bool is_open;
    atomic_int ready;           /* processes whose runtime has started */
    atomic_int claimed, logged; /* entries that have been begun, and that are complete */
    atomic_int running, most_running;
    atomic_int stopped; /* bodies that were asked to stop, and did */
    struct entry entries[BOARD_ENTRIES];
};

extern struct board *board;

/* Maps the file that TEST_BOARD names, and creates it if need be. */
void board_map(void);
void board_log(int value);
/* The logged values in order, with spaces between them. It is valid until the next call. */
const char *board_text(void);

#endif
