/* What lies at an address of code. Nothing here waits for a dlopen that is running constructors. */
#ifndef ASYNCGEN_OS_SYMBOLS_H
#define ASYNCGEN_OS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_CODE_RANGES = 128
};

/* Long names are cut short. */
struct symbol {
    char module[1024];  /* the path of the program or library; "" if it is in none */
    uintptr_t offset;   /* the address as that file knows it, which is what addr2line takes */
    char function[128]; /* "" if it is not known */
    bool is_stray; /* the file lists all of its functions, and the address is in none of them */
};

/* This reads the module's file, so it is slow. */
void async__find_symbol(uintptr_t address, struct symbol *symbol);

struct code_ranges {
    size_t count;
    struct code_range {
        uintptr_t start, size;
    } of[MOST_CODE_RANGES];
};

/* The executable parts of the program, and of as many libraries as fit. */
void async__list_code(struct code_ranges *code);

static inline bool code_contains(const struct code_ranges *code, uintptr_t address)
{
    for (size_t i = 0; i < code->count; i++)
        if (address - code->of[i].start < code->of[i].size)
            return true;
    return false;
}

#endif
