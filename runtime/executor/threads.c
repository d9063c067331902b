#include "executor/threads.h"

#include "os/uncancellable.h"

#include <pthread.h>

void async__threads_add(struct thread_list *list, struct executor_thread *thread)
{
    thread->next = list->first;
    thread->back = &list->first;
    if (list->first)
        list->first->back = &thread->next;
    list->first = thread;
    list->alive++;
}

void async__threads_start_serving(struct thread_list *list)
{
    if (++list->serving > list->largest)
        list->largest = list->serving;
}

void async__threads_stop_serving(struct thread_list *list, struct executor_thread *thread)
{
    thread->serving = false;
    list->serving--;
}

void async__threads_remove(struct thread_list *list, struct executor_thread *thread)
{
    *thread->back = thread->next;
    if (thread->next)
        thread->next->back = thread->back;
    if (list->next_sampled == thread)
        list->next_sampled = thread->next;
    list->alive--;
}

struct executor_thread *async__threads_sample(struct thread_list *list)
{
    struct executor_thread *thread = list->next_sampled ? list->next_sampled : list->first;
    list->next_sampled = thread->next;
    return thread;
}

const char *async_thread_name(void)
{
    UNCANCELLABLE;
    static THREAD_LOCAL char name[16];
    if (async__self.thread)
        return async__self.thread->name;
    pthread_getname_np(pthread_self(), name, sizeof name);
    return name;
}
