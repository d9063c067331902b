#include "board.h"

#include "latch.h"
#include "require.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

struct board *board;

void board_map(void)
{
    const char *path = getenv("TEST_BOARD");
    REQUIRE(path);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file >= 0 && ftruncate(file, sizeof *board) == 0);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(board != MAP_FAILED && close(file) == 0);
}

void board_log(int value)
{
    int index = board->claimed++;
    REQUIRE(index < BOARD_ENTRIES);
    struct entry *entry = &board->entries[index];
    *entry = (struct entry){.value = value, .process = getpid(), .time = now_ns()};
    (void)snprintf(entry->id, sizeof entry->id, "%s", async_call_id() ? async_call_id() : "");
    AWAIT(board->logged == index);
    board->logged++;
}

const char *board_text(void)
{
    static char text[12 * BOARD_ENTRIES + 1];
    size_t length = 0;
    text[0] = '\0';
    for (int i = 0, count = board->logged; i < count; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, i ? " %d" : "%d",
                                   board->entries[i].value);
    return text;
}
