/* The program that build-make, build-cmake and build-meson each build. */
#ifndef MAIL_H
#define MAIL_H

#include <asyncgen/async.h>

ASYNC_ON("mail") void send_mail(const char *to, int attempt);
ASYNC int count_words(const char *path);

#endif
