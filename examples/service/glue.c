#include "glue.h"

#include "jobs.async.h"
#include "log.h"

#include <signal.h>

static int unanswered; /* only the loop's thread touches it */

/* Every call, retry and stage runs with the request id of whoever made it. */
static void *capture_id(void)
{
    return request_id;
}

static void *enter_id(void *captured)
{
    void *displaced = request_id;
    request_id = captured;
    return displaced;
}

static void leave_id(void *displaced)
{
    request_id = displaced;
}

static const struct async_decorator carry_id = {capture_id, enter_id, leave_id, NULL};

/* An observer runs exactly once, even after a cancel, so it is the place to free the request. */
static void on_outcome(const long *row, const struct async_error *error, void *request)
{
    async_release(((struct request *)request)->call);
    http_answer(request, row, error);
    unanswered--;
}

void answer_with(struct request *request, ASYNC_FUTURE(long) call)
{
    unanswered++;
    request->call = async_retain(call); /* to cancel if the client hangs up */
    async_release(async_observe(call, async_executor_find("http"), on_outcome, request));
}

static void on_calls(evutil_socket_t descriptor, short events, void *loop)
{
    (void)descriptor, (void)events;
    async_loop_run(loop);
}

void serve(struct event_base *base)
{
    async_set_decorator(&carry_id);
    async_set_uncaught_handler(log_failure, NULL);
    async_executor *loop = async_init() == 0 ? async_loop_open("http") : NULL;
    require(loop, async_last_error());
    struct event *calls =
        event_new(base, async_loop_fd(loop), EV_READ | EV_PERSIST, on_calls, loop);
    require(calls && event_add(calls, NULL) == 0, "cannot watch for calls");
    async_release(stop_service_then(async_signal(SIGTERM)));

    while (http_is_listening() || unanswered > 0)
        event_base_loop(base, EVLOOP_ONCE);
    event_free(calls);
}
