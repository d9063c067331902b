#include "os/buzzer.h"

#include "os/micros.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

int async__buzzer_open(struct buzzer *buzzer)
{
    int ends[2];
#ifdef __APPLE__ /* which has no pipe2 */
    if (pipe(ends) != 0)
        return errno;
    for (int i = 0; i < 2; i++)
        (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
#else
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
#endif
    *buzzer = (struct buzzer){ends[0], ends[1]};
    return 0;
}

void async__buzzer_close(struct buzzer buzzer)
{
    close(buzzer.pressed);
    close(buzzer.heard);
}

void async__buzzer_press(struct buzzer buzzer)
{
    (void)!write(buzzer.pressed, "", 1);
}

void async__buzzer_answer(struct buzzer buzzer)
{
    char byte;
    while (read(buzzer.heard, &byte, 1) < 0 && errno == EINTR)
        continue;
}

/* poll counts in milliseconds. Rounding down would make the caller spin through the last one. */
void async__buzzer_wait(struct buzzer buzzer, int descriptor, int64_t span)
{
    struct pollfd descriptors[] = {{buzzer.heard, POLLIN, 0}, {descriptor, POLLIN, 0}};
    poll(descriptors, 2, (int)((span + MILLISECOND - 1) / MILLISECOND));
}
