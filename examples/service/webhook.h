/* Posts to the webhook, with libcurl. */
#ifndef WEBHOOK_H
#define WEBHOOK_H

/* Starts libcurl, or exits. Call it first. `url` must last until the exit. */
void webhook_set_up(const char *url);
/*
 * In a body that has a timeout: posts the form once, and blocks until the answer or the timeout. It
 * fails the call with EIO if another attempt might succeed, and with EINVAL if not.
 */
void webhook_post(const char *form);

#endif
