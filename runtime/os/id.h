/* The ids of durable calls. */
#ifndef ASYNCGEN_OS_ID_H
#define ASYNCGEN_OS_ID_H

#include <asyncgen/durable.h>

/*
 * Twelve digits of milliseconds since 1970, and twenty random ones. Ids therefore sort by age,
 * which keeps a store's index compact and lets it tell an id that has expired from one that it
 * never had.
 */
void async__new_call_id(char id[ASYNC_ID_SIZE]);

#endif
