#include "mail.impl.h"

ASYNC static void helper(void) {} /* 19 marked-in-source */
ASYNC void unmarked(void) {} /* 12 marked-in-source */

/* Repeating the header's marker is harmless. */
ASYNC void flush_queue(void) {}
