/* Spring's self-invocation pitfall: where a plain call runs depends on who makes it. */
#include "greeter.async.h"

int main(void)
{
    greet("greet from another module");
    greet_from_own_module();
    return 0; /* a normal exit waits for the calls */
}
