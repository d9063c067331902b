/* reload PLUGIN...: makes a failing call from each in turn, after unloading the one before. */
#include "calls.async.h"

#include "require.h"

#include <dlfcn.h>

int main(int count, char **arguments)
{
    /* First, so that nothing else is mapped between one plug-in and the next. */
    relay_here(fail_here);
    for (int i = 1; i < count; i++) {
        void *plugin = dlopen(arguments[i], RTLD_NOW);
        void (*call_back)(action * function);
        REQUIRE(plugin && (*(void **)&call_back = dlsym(plugin, "call_back")));
        call_back(fail_here);
        REQUIRE(dlclose(plugin) == 0);
    }
    return 0;
}
