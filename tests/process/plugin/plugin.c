#include "plugin.impl.h"

#include "require.h"

void relay_byte(int from, int to)
{
    char byte;
    REQUIRE(read(from, &byte, 1) == 1 && write(to, &byte, 1) == 1);
}

void plugin_start(int from, int to)
{
    async_release(relay_byte_async(from, to));
    async_release(relay_byte_then_run(relay_byte_async(from, to), from, to));
}
