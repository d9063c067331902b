/* What /proc says. All but one of these take no lock and allocate nothing. */
#include "os/proc.h"

#include "os/linux/time64.h"
#include "os/uncancellable.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 256
};

/* Replaces a path with the start of that file, or with "". */
static void read_start(char text[TEXT_SIZE])
{
    UNCANCELLABLE;
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
}

/* If the thread is waiting on a futex, returns the text of that call's arguments; otherwise NULL.
 */
static char *futex_arguments(int id, char text[TEXT_SIZE])
{
    /* proc(5): the number of the system call that the thread is in, and then its arguments. */
    char *rest;
    (void)snprintf(text, TEXT_SIZE, "/proc/self/task/%d/syscall", id);
    read_start(text);
    long call = strtol(text, &rest, 10);
    return call == SYS_futex || call == CALL_FUTEX ? rest : NULL;
}

/* Replaces the path of a `stat` file with its text. Returns the letter for the state, or 0. */
static int read_state(char text[TEXT_SIZE])
{
    read_start(text);
    /* The state follows the name, which is in brackets and may itself hold any character. */
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] ? name_end[2] : 0;
}

/* An emulator's system calls have the host's numbers, but the kernel's function has one name. */
static bool sleeps_in_futex(int id, char text[TEXT_SIZE])
{
    (void)snprintf(text, TEXT_SIZE, "/proc/self/task/%d/wchan", id);
    read_start(text);
    return strstr(text, "futex") != NULL;
}

bool async__thread_is_blocked(int id)
{
    char text[TEXT_SIZE];
    if (!futex_arguments(id, text) && !sleeps_in_futex(id, text))
        return false;
    /* A thread that has been woken still shows its system call until a processor has queued it. */
    (void)snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
    return read_state(text) == 'S';
}

bool async__any_other_thread_runs(bool (*counts)(int id, void *context), void *context)
{
    UNCANCELLABLE;
    DIR *threads = opendir("/proc/self/task");
    long self = syscall(SYS_gettid);
    bool found = false;
    for (const struct dirent *entry; threads && !found && (entry = readdir(threads));) {
        char text[TEXT_SIZE];
        int id = (int)strtol(entry->d_name, NULL, 10);
        (void)snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
        int state = id && id != self ? read_state(text) : 0;
        found = (state == 'R' || state == 'D') && counts(id, context);
    }
    if (threads)
        closedir(threads);
    return found;
}

bool async__thread_waits_for_lock(int id)
{
    enum {
        OPERATION = 1,
        TIMEOUT = 3,
        PRIVATE_FLAG = 128
    };
    char text[TEXT_SIZE], *rest = futex_arguments(id, text);
    if (!rest)
        return false;
    uintptr_t arguments[TIMEOUT + 1];
    for (int i = 0; i <= TIMEOUT; i++)
        arguments[i] = (uintptr_t)strtoull(rest, &rest, 16);
    /* glibc's pthread_join waits on a futex too, but not on a private one. */
    return arguments[OPERATION] & PRIVATE_FLAG && arguments[TIMEOUT] == 0;
}

bool async__process_has_ended(int id)
{
    char text[TEXT_SIZE];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", id);
    return read_state(text) == 'Z' || (kill(id, 0) != 0 && errno == ESRCH);
}
