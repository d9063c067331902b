#include "mail.h"

static inline void used_by_module(void)
{
    flush_queue(); /* 5 inline-call */
}

static inline void used_by_others(void)
{
    flush_queue();
}
