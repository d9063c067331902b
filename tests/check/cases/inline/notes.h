#include <asyncgen/async.h>

#include "store.h"

ASYNC void note_write(int level);

static inline void note_error(void)
{
    note_write(3); /* 5 inline-call */
    store_save(1);
}

static inline void (*note_writer(void))(int)
{
    return note_write; /* 12 inline-call */
}
