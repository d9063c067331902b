/* What Spring's users bring that we do not read: YAML, and properties that have no key here. */
#include "resolving.h"

#include <string.h>

static bool is_only_called_yaml(const char *text, unsigned line)
{
    char start[64];
    snprintf(start, sizeof start, "a.ini:%u: error: this is YAML", line);
    return is_refused(INPUT(text), start) && !strchr(resolve(INPUT(text))->errors.text, '\n');
}

TEST(yaml_gets_one_message_that_says_so)
{
    CU_ASSERT(is_only_called_yaml("spring:\n  task:\n    execution:\n      pool:\n"
                                  "        core-size: 8\n",
                                  1));
    CU_ASSERT(is_only_called_yaml("\xef\xbb\xbfmail: # note\r\n\r\n  core-pool-size: 7\r\n", 1));
    CU_ASSERT(is_only_called_yaml("server.port: 80\nspring.task.execution:\n\tmode: auto", 2));
    CU_ASSERT(is_only_called_yaml("# pools\n---\nmail.type: single", 2));
    CU_ASSERT(is_only_called_yaml("%YAML 1.2\n---\n", 1));
    CU_ASSERT(is_only_called_yaml("executors:\n- name: mail\n  type: single", 1));
    CU_ASSERT(is_only_called_yaml("mail: {core-pool-size: 7}", 1));
    CU_ASSERT(is_only_called_yaml("[default]\npool:\n  core-size: 8", 2));
}

TEST(a_settings_file_that_resembles_yaml_is_read)
{
    ASSERT_ALIKE("[mail]\ntype=single", "mail.type: single");
    ASSERT_ALIKE("default.core-pool-size=3", "spring.task.execution.pool.core-size: 3");
    ASSERT_ALIKE("a.thread-name-prefix='x:'\na.type=single",
                 "[a]\nthread-name-prefix = x:\n  type: single");
    ASSERT_ALIKE("a.thread-name-prefix='x:'\na.type=single",
                 "[a]\nthread-name-prefix: x:\n  type: single");
    ASSERT_ALIKE("default.thread-name-prefix={x}", "spring.task.execution.thread-name-prefix: {x}");
    ASSERT_ALIKE("[a]\ntype=single", "[a];note:\n  type: single");
    ASSERT_ALIKE("[---]\ntype=single", "---.type: single");
    ASSERT_REFUSED("a.ini:2: error: type has no value", "[a]\ntype:\n  prestart: true");
}

TEST(a_spring_property_that_we_lack_is_called_unsupported)
{
    static const char *const names[] = {
        "spring.task.execution.mode",
        "spring.task.execution.simple.concurrencyLimit",
        "spring.task.execution.pool.shutdown.accept-tasks-after-context-close",
        "spring.task.execution.added-next-year",
        "spring.task.scheduling.pool.size",
        "spring.task.scheduling.shutdown.await-termination",
        "spring.threads.virtual.enabled",
        "spring.mvc.async.request-timeout",
        "spring.profiles",
        "SPRING_TASK_SCHEDULING_POOL_SIZE",
        "taskDecorator",
        "await-termination-millis",
        "thread-group-name",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char text[128], message[192];
        snprintf(text, sizeof text, "[a]\n%s = 1", names[i]);
        snprintf(message, sizeof message,
                 "a.ini:2: error: the Spring property '%s' is not supported; ", names[i]);
        ASSERT_REFUSED(message, text);
    }
    ASSERT_REFUSED("not supported; use 'rejection-policy'", "a.rejectedExecutionHandler=x");
    ASSERT_REFUSED("not supported; use 'prestart'", "[a]",
                   .variables = {"ASYNC_A_PRESTART_ALL_CORE_THREADS=1"});
}

TEST(an_executor_may_be_called_spring)
{
    CU_ASSERT_EQUAL(CONFIG("spring", "spring.corePoolSize=3").core_pool_size, 3);
    CU_ASSERT_EQUAL(CONFIG("spring_task_a", "spring_task_a.core-pool-size=3").core_pool_size, 3);
    ASSERT_REFUSED("the nearest is 'core-pool-size'", "spring.core-pol-size=3");
}

TEST(the_nearest_key_is_offered_only_if_it_is_near)
{
    ASSERT_REFUSED("unknown key 'port'; 'man 5 asyncgen' lists the keys", "server.port=8080");
    ASSERT_REFUSED("the nearest is 'type'", "a.tpye=sync");
    ASSERT_REFUSED("the nearest is 'spring.task.execution.pool.max-size'",
                   "spring.task.executon.pool.max-size=1");
    ASSERT_REFUSED("the nearest is 'spring.task.execution.pool.keep-alive'",
                   "spring.task.execution.keep-alive=1s");
}
