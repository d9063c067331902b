#include "cancel/context.h"

#include "os/bell.h"

void async__own_hook_end(struct own_hook **place)
{
    struct own_hook *own = *place;
    *place = own->next;
    async__hook_remove(&own->hook);
    if (own->descriptor >= 0)
        async__bell_close(own->descriptor);
    free(own);
}
