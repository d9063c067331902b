/* Telling the program's loops that it is time to end. */
#ifndef ASYNCGEN_REQUEST_H
#define ASYNCGEN_REQUEST_H

#include <stdbool.h>

void async__set_shutdown_in_progress(bool in_progress);
bool async__shutdown_is_in_progress(void);
/*
 * After an executor has been shut down or stopped: has those that are waiting for that look again.
 */
void async__announce_shutdown(void);

#endif
