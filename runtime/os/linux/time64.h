/*
 * The system calls that take a time. On a 32-bit machine these are the ones of Linux 5.1, whose
 * time has 64 bits whatever the C library's time_t has.
 */
#ifndef ASYNCGEN_OS_LINUX_TIME64_H
#define ASYNCGEN_OS_LINUX_TIME64_H

#include "os/clock.h"

#include <sys/syscall.h>
#include <unistd.h>

#ifdef SYS_futex_time64
#define CALL_FUTEX SYS_futex_time64
#define CALL_TIMER_SETTIME SYS_timer_settime64
#elif __SIZEOF_LONG__ < 8 && !defined(__x86_64__)
#error "A 32-bit build needs the headers of Linux 5.1 or later"
#else
#define CALL_FUTEX SYS_futex
#define CALL_TIMER_SETTIME SYS_timer_settime
#endif

struct kernel_time {
    int64_t seconds, nanoseconds;
};

static inline struct kernel_time kernel_time_of(int64_t time)
{
    return (struct kernel_time){time / SECOND, time % SECOND};
}

#endif
