#include "jobs.impl.h"

#include "database.h"
#include "http.h"
#include "log.h"
#include "webhook.h"

#include <stdio.h>

long place_order(const char *customer, const char *item)
{
    log_line("placing an order of %s for %s", item, customer);
    async_batch *calls = database_begin();
    if (!calls)
        return 0;
    long order;
    if (database_run("INSERT INTO orders (customer, item) VALUES (?1, ?2)", customer, item, &order))
        send_invoice_fire(order);
    if (database_end(calls, order != 0))
        announce_order_fire(customer, order);
    return order;
}

/* After a crash this may run again, but with the same id, so the second INSERT does nothing. */
void send_invoice(long order)
{
    char number[32];
    snprintf(number, sizeof number, "%ld", order);
    if (database_run("INSERT INTO outbox (call_id, order_id) VALUES (?1, ?2)"
                     " ON CONFLICT (call_id) DO NOTHING",
                     async_call_id(), number, NULL))
        log_line("sent the invoice for order %ld, attempt %u", order, async_attempt());
}

long make_invoice(const char *customer, bool urgent)
{
    log_line("making %s invoice for %s", urgent ? "an urgent" : "a bulk", customer);
    long invoice;
    database_run("INSERT INTO invoices (customer, items)"
                 " SELECT ?1, count(*) FROM orders WHERE customer = ?1",
                 customer, NULL, &invoice);
    return invoice;
}

void announce_order(const char *customer, long order)
{
    log_line("announcing order %ld for %s, attempt %u", order, customer, async_attempt());
    char form[32];
    snprintf(form, sizeof form, "order=%ld", order);
    webhook_post(form);
}

void purge_old_orders(void)
{
    if (database_run("DELETE FROM orders WHERE placed < date('now', '-1 year')", NULL, NULL, NULL))
        log_line("purged the orders that are more than a year old");
}

void stop_service(int signal_number)
{
    log_line("stopping on signal %d", signal_number);
    http_stop_listening();
}
