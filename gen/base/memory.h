/*
 * Memory and strings that last until memory_release. Nothing here fails: when memory runs out the
 * program says so and exits, which is safe because outputs are only written at the very end.
 */
#ifndef GEN_BASE_MEMORY_H
#define GEN_BASE_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed. */
__attribute__((returns_nonnull)) void *allocate(size_t size);
void memory_release(void);
/* Marks the present point in the order of allocation, for memory_release_between. */
struct block *memory_mark(void);
/* Frees what was allocated between two marks, and the marks. */
void memory_release_between(struct block *first, struct block *last);

__attribute__((returns_nonnull)) void *copy_object(const void *object, size_t size);
__attribute__((returns_nonnull)) char *copy_text(const char *text, size_t length);
__attribute__((returns_nonnull)) char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);

bool starts_with(const char *text, const char *start);

/* A growing string. It starts zeroed. */
struct text {
    char *bytes;
    size_t length, capacity;
};

void text_add(struct text *text, const char *bytes, size_t length);
void text_put(struct text *text, const char *string);
void text_format(struct text *text, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* Never NULL. */
const char *text_string(const struct text *text);

/* A growing array of pointers. It starts zeroed. */
struct list {
    void **items;
    size_t count, capacity;
};

void list_add(struct list *list, void *item);
void list_add_all(struct list *list, struct list more);

#endif
