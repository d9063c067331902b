/* host PLUGIN...: unloads each with calls pending. The host itself knows nothing of the runtime. */
#include "require.h"

#include <dlfcn.h>
#include <string.h>

static void load_and_unload(const char *path)
{
    int in[2], out[2];
    REQUIRE(pipe(in) == 0 && pipe(out) == 0);
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        void *symbol = plugin ? dlsym(plugin, "plugin_start") : NULL;
        if (!symbol)
            puts(dlerror());
        REQUIRE(fflush(stdout) == 0 && symbol);
        void (*start)(int from, int to);
        memcpy(&start, &symbol, sizeof start);
        start(in[0], out[1]);
        REQUIRE(dlclose(plugin) == 0);
        REQUIRE(write(in[1], "abc", 3) == 3);
        /* The last round leaves its calls to the drain at exit. */
        for (char byte, due = 'a'; round < 2 && due <= 'c'; due++)
            REQUIRE(read(out[0], &byte, 1) == 1 && byte == due);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        load_and_unload(argv[i]);
    puts("unloaded");
}
