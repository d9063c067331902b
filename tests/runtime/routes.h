/* The ways in which a future can depend on a call that is queued on the default executor. */
#ifndef TESTS_ROUTES_H
#define TESTS_ROUTES_H

#include "fixture.h"

struct route {
    const char *name;
    /* Has `body` run once on the default executor, and returns a future of its value. */
    ASYNC_FUTURE(int) (*make)(job *body, void *context);
};
enum {
    ROUTES = 14
};
struct route route_at(size_t index);

/* use_kind() for case `index` of KINDS * ROUTES, whose route is route_at(index % ROUTES). */
async_executor *use_kind_and_route(size_t index, unsigned left_out);

#endif
