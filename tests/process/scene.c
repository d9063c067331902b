#include "scene.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static struct scene *scenes;
long scene_number;

void scene_add(struct scene *scene)
{
    scene->next = scenes;
    scenes = scene;
}

int outcome(ASYNC_FUTURE(int) future)
{
    int value, code = async_take(future, &value);
    return code ? code : value;
}

pthread_t spawn(void *(*body)(void *), void *context)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, context) == 0);
    return thread;
}

async_executor *create(const char *name, enum async_executor_type type, unsigned threads)
{
    struct async_config config = async_config_of(type);
    if (config.max_pool_size > 1 || type == ASYNC_TYPE_FORK_JOIN) {
        config.core_pool_size = config.core_pool_size ? threads : 0;
        config.max_pool_size = threads;
    }
    async_executor *executor = async_executor_create(name, &config);
    REQUIRE(executor);
    return executor;
}

void await_success(pid_t child)
{
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

void drop_privileges(void)
{
    REQUIRE(getuid() != 0 || setuid(65534) == 0);
}

void wait_for_the_end(void)
{
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    const struct scene *scene = argc > 1 ? scenes : NULL;
    while (scene && strcmp(scene->name, argv[1]) != 0)
        scene = scene->next;
    REQUIRE(scene);
    scene_number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    scene->play();
    return EXIT_SUCCESS;
}
