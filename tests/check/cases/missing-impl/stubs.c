#include "mail.async.h"
#include "store.impl.h"

int count_words(const char *path) /* 5 missing-impl */
{
    return *path;
}

void store_save(int id) {}
