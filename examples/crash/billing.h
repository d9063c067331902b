/* Nothing here says that the function is durable. async.ini does. */
#ifndef BILLING_H
#define BILLING_H

#include <asyncgen/async.h>

ASYNC_ON("jobs") void send_invoice(int order);

#endif
