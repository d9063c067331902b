/* An order service. README.md here says how to run it, and where each behaviour comes from. */
#include "database.h"
#include "glue.h"
#include "jobs.async.h"
#include "log.h"
#include "webhook.h"

#include <err.h>
#include <event2/http.h>
#include <string.h>

/* NULL unless the parameter is there and is a plain word, which is safe to put in the log. */
static const char *word(const struct evkeyvalq *query, const char *name)
{
    const char *text = evhttp_find_header(query, name);
    bool plain = text && *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")];
    return plain ? text : NULL;
}

static void route(struct request *request, const char *path, const struct evkeyvalq *query)
{
    const char *customer = word(query, "customer"), *item = word(query, "item");
    if (customer && item && strcmp(path, "/orders") == 0)
        answer_with(request, place_order_async(customer, item));
    else if (customer && strcmp(path, "/invoices/urgent") == 0)
        answer_with(request, make_invoice_async(customer, true));
    else if (customer && strcmp(path, "/invoices/bulk") == 0)
        answer_with(request, make_invoice_async(customer, false));
    else
        http_refuse(request, HTTP_BADREQUEST, "unknown path, or a bad customer or item");
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4)
        errx(2, "usage: service DATABASE WEBHOOK_URL [PORT]");
    database_set_up(argv[1]);
    webhook_set_up(argv[2]);
    struct event_base *base = event_base_new();
    http_open(base, argc > 3 ? argv[3] : "0", route);
    serve(base);
    http_close(base);
    event_base_free(base);

    bool drained = async_shutdown() == 0; /* it waits for the webhooks, retries included */
    log_line("%s", drained ? "stopped" : "stopped, with work left undone");
    return !drained;
}
