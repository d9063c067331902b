/*
 * A scene is the main function of a process: `scenes NAME [NUMBER]`. It checks what it can see with
 * REQUIRE, and run.sh checks how the process ends and what it prints.
 */
#ifndef TESTS_SCENE_H
#define TESTS_SCENE_H

#include "actors.async.h"
#include "require.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define HOUR async_seconds(3600)

#define SCENE(name)                                                \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static struct scene scene = {#name, name, NULL};           \
        scene_add(&scene);                                         \
    }                                                              \
    static void name(void)

struct scene {
    const char *name;
    void (*play)(void);
    struct scene *next;
};
void scene_add(struct scene *scene);

/* The NUMBER, or 0. */
extern long scene_number;

/* Takes the future, and returns its value or its failure's code. */
int outcome(ASYNC_FUTURE(int) future);
pthread_t spawn(void *(*body)(void *), void *context);
async_executor *create(const char *name, enum async_executor_type type, unsigned threads);
void await_success(pid_t child);
/* Becomes a user with no privileges, if it is root. */
void drop_privileges(void);
_Noreturn void wait_for_the_end(void);

#endif
