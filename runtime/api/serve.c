/* The main function of a worker process. */
#include "api/drain.h"
#include "api/registry.h"
#include "api/stores.h"
#include "future/last_error.h"

#include <signal.h>

static const int stopping_signals[] = {SIGTERM, SIGINT};
enum {
    SIGNALS = sizeof stopping_signals / sizeof *stopping_signals
};

static void on_signal(int number)
{
    (void)number;
    async_request_shutdown();
}

static int serve(void)
{
    int code = async_init();
    if (code)
        return code;
    pthread_mutex_lock(&async__registry_lock);
    async__stores_serve();
    pthread_mutex_unlock(&async__registry_lock);
    async_await_shutdown_request(ASYNC_FOREVER);
    code = async_shutdown();
    return code == ASYNC_ETIMEOUT && !async__drain_lost_calls() ? 0 : code;
}

int async_serve(void)
{
    if (is_inside_runtime() || async__self.stop.scope)
        return async__explain(ASYNC_EINVAL,
                              "async_serve was called from a body, a stage or a scope");
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before[SIGNALS];
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < SIGNALS; i++) {
        sigaction(stopping_signals[i], &action, &before[i]);
        sigaddset(&signals, stopping_signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &signals, &mask);
    int code = serve();
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    for (size_t i = 0; i < SIGNALS; i++)
        sigaction(stopping_signals[i], &before[i], NULL);
    return code;
}
