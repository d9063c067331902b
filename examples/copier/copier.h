#ifndef COPIER_H
#define COPIER_H

#include <asyncgen/async.h>

/* Copies a file into a folder. It replaces no file, and removes a copy that it cannot finish. */
ASYNC_ON("asyncServiceExecutor") void copy_file(const char *source, const char *folder);

#endif
