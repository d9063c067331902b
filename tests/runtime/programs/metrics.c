/* Prints the metrics of a runtime that has done a little of everything, for promtool to check. */
#include "kept.async.h"
#include "memory.h"
#include "work.async.h"

#include <stdlib.h>

int main(void)
{
    int error = async_provider_add(&memory_provider);
    async_set_timing(true);
    struct async_config config = async_config_of(ASYNC_TYPE_FIXED);
    config.queue_capacity = ASYNC_UNBOUNDED;
    async_executor *unbounded = async_executor_create("no-limit", &config);
    error |= async_take(twice_then(subtract_async(2, 1)), NULL);
    error |= async_take(triple_then(triple_async(1)), NULL);
    error |= async_take(where_mail_async(), NULL);
    error |= async_take(fail_with_async(1, "on purpose"), NULL) != 1;
    error |= async_write_metrics(stdout);
    error |= async_executor_destroy(unbounded);
    return error || !unbounded ? EXIT_FAILURE : EXIT_SUCCESS;
}
