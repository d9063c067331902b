#ifndef LESSONS_H
#define LESSONS_H

#include <asyncgen/async.h>

/* Works for about `steps` hundredths of a second, unless it is asked to stop. */
ASYNC void study(int lesson, int steps);

#endif
