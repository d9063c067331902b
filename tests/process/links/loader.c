/* loader PLUGIN ROUTE EVENT: for a plug-in that has ending.c. */
#include "require.h"

#include <dlfcn.h>
#include <string.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    void *symbol = plugin ? dlsym(plugin, "play_ending") : NULL;
    REQUIRE(symbol);
    int (*play)(const char *route, const char *event);
    memcpy(&play, &symbol, sizeof play);
    return play(argv[2], argv[3]);
}
