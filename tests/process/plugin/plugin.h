#ifndef TESTS_PLUGIN_H
#define TESTS_PLUGIN_H

#include <asyncgen/async.h>

/* Copies one byte from one descriptor to the other. */
ASYNC void relay_byte(int from, int to);

/* Leaves three such calls pending: one running, one queued and one waiting for another. */
void plugin_start(int from, int to);

#endif
