#include "base/path.h"

#include "base/memory.h"

#include <string.h>

const char *folder_part(const char *path)
{
    return copy_text(path, (size_t)(base_name(path) - path));
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *header_stem(const char *path)
{
    const char *name = base_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? copy_text(name, (size_t)(dot - name)) : name;
}
