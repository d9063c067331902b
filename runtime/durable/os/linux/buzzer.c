#include "os/buzzer.h"

#include "os/micros.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

int async__buzzer_open(struct buzzer *buzzer)
{
    buzzer->heard = buzzer->pressed = eventfd(0, EFD_CLOEXEC);
    return buzzer->heard < 0 ? errno : 0;
}

void async__buzzer_close(struct buzzer buzzer)
{
    close(buzzer.heard);
}

void async__buzzer_press(struct buzzer buzzer)
{
    eventfd_write(buzzer.pressed, 1);
}

void async__buzzer_answer(struct buzzer buzzer)
{
    eventfd_t count;
    while (eventfd_read(buzzer.heard, &count) != 0 && errno == EINTR)
        continue;
}

void async__buzzer_wait(struct buzzer buzzer, int descriptor, int64_t span)
{
    struct pollfd descriptors[] = {{buzzer.heard, POLLIN, 0}, {descriptor, POLLIN, 0}};
    struct timespec time = timespec_of(span);
    ppoll(descriptors, 2, &time, NULL);
}
