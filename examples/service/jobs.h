/* The service's work. async.ini has the pools, the retries, the rate and the schedule. */
#ifndef JOBS_H
#define JOBS_H

#include <asyncgen/async.h>

/* These two return the id of the row that they add. */
ASYNC_ON("orders") long place_order(ASYNC_KEY const char *customer, const char *item);
ASYNC_ON("jobs") long make_invoice(const char *customer, ASYNC_PRIORITY bool urgent);

/* This one is durable: it is stored with its order, and runs even if the process is killed. */
ASYNC_ON("billing") void send_invoice(long order);

/* The key keeps a customer's webhooks in order, even while one of them is being retried. */
ASYNC_ON("hooks") void announce_order(ASYNC_KEY const char *customer, long order);
ASYNC_ON("jobs") void purge_old_orders(void);
ASYNC_ON("http") void stop_service(int signal_number);

#endif
