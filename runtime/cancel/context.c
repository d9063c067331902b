#include "cancel/context.h"

void async__own_hook_end(struct own_hook **place)
{
    struct own_hook *own = *place;
    *place = own->next;
    async__hook_remove(&own->hook);
    if (own->bell.descriptor >= 0)
        async__bell_close(own->bell);
    free(own);
}
