/* The log, on the standard output. Any thread may write to it. */
#ifndef LOG_H
#define LOG_H

#include <asyncgen/async.h>

/* The number of the request that this thread is working for. The service's own work has 0. */
extern _Thread_local void *request_id;
void set_request_id(uintptr_t number);

__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
void log_failure(const struct async_error *error, void *unused);
/* For the start-up: unless `condition` holds, logs the problem and exits. */
void require(bool condition, const char *problem);

#endif
