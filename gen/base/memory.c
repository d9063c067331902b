#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *older;
    max_align_t bytes[];
};

static struct block *newest;

static _Noreturn void out_of_memory(void)
{
    (void)fputs("asyncgen: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->older = newest;
    newest = block;
    return block->bytes;
}

void memory_release(void)
{
    while (newest) {
        struct block *block = newest;
        newest = block->older;
        free(block);
    }
}

struct block *memory_mark(void)
{
    allocate(0);
    return newest;
}

void memory_release_between(struct block *first, struct block *last)
{
    struct block **link = &newest;
    const struct block *end = first->older;
    while (*link != last)
        link = &(*link)->older;
    while (*link != end) {
        struct block *block = *link;
        *link = block->older;
        free(block);
    }
}

void *copy_object(const void *object, size_t size)
{
    return memcpy(allocate(size), object, size);
}

char *copy_text(const char *text, size_t length)
{
    return memcpy(allocate(length + 1), text, length);
}

static char *format_list(const char *pattern, va_list arguments)
{
    char *made;
    int length = vasprintf(&made, pattern, arguments);
    if (length < 0)
        out_of_memory();
    char *kept = copy_text(made, (size_t)length);
    free(made);
    return kept;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *made = format_list(pattern, arguments);
    va_end(arguments);
    return made;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

void text_add(struct text *text, const char *bytes, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        text->bytes = memcpy(allocate(text->capacity), text_string(text), text->length);
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

void text_put(struct text *text, const char *string)
{
    text_add(text, string, strlen(string));
}

void text_format(struct text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    text_put(text, format_list(pattern, arguments));
    va_end(arguments);
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

void list_add(struct list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 2;
        void **items = (void **)allocate(list->capacity * sizeof *items);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

void list_add_all(struct list *list, struct list more)
{
    for (size_t i = 0; i < more.count; i++)
        list_add(list, more.items[i]);
}
