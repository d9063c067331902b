/* Stands between one client at a time and the server, on a socket in the server's folder. */
#ifndef TESTS_DURABLE_POSTGRESQL_PROXY_H
#define TESTS_DURABLE_POSTGRESQL_PROXY_H

#define PROXY_PORT "6000"

enum proxy_mode {
    PROXY_PASSES,
    PROXY_IS_SILENT,     /* it accepts connections, and reads from neither side */
    PROXY_HOLDS_REPLIES, /* it reads nothing from the server, like a client that is paused */
    /* Each of these two happens once. The server learns nothing of it, and the proxy then passes.
     */
    PROXY_DROPS_REPLY,  /* it hangs up on the client instead of passing on a reply */
    PROXY_DROPS_CLIENT, /* it hangs up as soon as it has passed on a request */
};

/* Returns the address of the store by way of the proxy. */
const char *proxy_start(void);
void proxy_set(enum proxy_mode mode);
void proxy_stop(void);
/* How often the client has spoken after the server had. */
unsigned proxy_round_trips(void);

#endif
