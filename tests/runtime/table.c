#include "table.h"

#include "fixture.h"

size_t for_each_row(const char *path, size_t columns, void (*check_row)(char **fields))
{
    char *text = read_file(path), *rest = text;
    size_t rows = 0;
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && *line; rows++) {
        label("line %zu, %.70s", rows + 2, line);
        char *fields[16];
        size_t count = 0;
        while (line && count < COUNT(fields))
            fields[count++] = strsep(&line, "\t");
        CHECK_EQ(count, columns);
        if (count == columns)
            check_row(fields);
        reset();
    }
    free(text);
    return rows;
}
