/* These are system calls, because the C library's timer_create may allocate. */
#include "os/alarm.h"

#include "os/linux/time64.h"
#include "os/native.h"

#include <signal.h>

/* Emulators and Valgrind keep the last few for themselves. */
#define ALARM_SIGNAL (SIGRTMAX - 4)

int async__alarm_open(void (*ring)(int signal_number))
{
    /* The kernel's struct sigevent. Older C libraries have no name for its thread. */
    struct {
        union sigval value;
        int signal, notify, thread, padding[12];
    } event = {.signal = ALARM_SIGNAL, .notify = SIGEV_THREAD_ID, .thread = async__thread_id()};
    int timer;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return -1;
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, ALARM_SIGNAL);
    sigaction(ALARM_SIGNAL, &(struct sigaction){.sa_handler = ring}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    return timer;
}

void async__alarm_set(int alarm, int64_t span)
{
    struct {
        struct kernel_time interval, first;
    } setting = {.first = kernel_time_of(span)};
    syscall(CALL_TIMER_SETTIME, alarm, 0, &setting, NULL);
}

void async__alarm_close(int alarm)
{
    syscall(SYS_timer_delete, alarm);
}
