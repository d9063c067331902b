#include "journal.h"

#include <asyncgen/testing.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ENTRIES = 128,
    LONGEST_ENTRY = 24
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
    char name;
    int64_t time;
} entries[MOST_ENTRIES];
static size_t length;
static int64_t origin;
static char text[MOST_ENTRIES * LONGEST_ENTRY];

void journal_reset(void)
{
    pthread_mutex_lock(&lock);
    length = 0;
    origin = async_clock_date().ns;
    pthread_mutex_unlock(&lock);
}

void journal_note(char name)
{
    pthread_mutex_lock(&lock);
    if (length < MOST_ENTRIES)
        entries[length++] = (struct entry){name, async_clock_date().ns - origin};
    pthread_mutex_unlock(&lock);
}

static size_t copy_entries(struct entry *copy)
{
    pthread_mutex_lock(&lock);
    size_t count = length;
    memcpy(copy, entries, sizeof entries);
    pthread_mutex_unlock(&lock);
    return count;
}

size_t journal_length(void)
{
    struct entry copy[MOST_ENTRIES];
    return copy_entries(copy);
}

const char *order(void)
{
    struct entry copy[MOST_ENTRIES];
    size_t count = copy_entries(copy);
    for (size_t i = 0; i < count; i++)
        text[i] = copy[i].name;
    text[count] = '\0';
    return text;
}

static int by_time_and_name(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return a->time == b->time ? a->name - b->name : a->time < b->time ? -1 : 1;
}

const char *times(void)
{
    struct entry copy[MOST_ENTRIES];
    size_t count = copy_entries(copy), used = 0;
    qsort(copy, count, sizeof *copy, by_time_and_name);
    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, LONGEST_ENTRY, "%s%c%.10g", i ? " " : "",
                                 copy[i].name, (double)copy[i].time / 1e9);
    return text;
}
