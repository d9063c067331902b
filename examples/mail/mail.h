/* The program that each of the build-* projects builds. */
#ifndef MAIL_H
#define MAIL_H

#include <asyncgen/async.h>

ASYNC_ON("mail") void send_mail(const char *to, int attempt);
ASYNC int count_words(const char *path);

#endif
