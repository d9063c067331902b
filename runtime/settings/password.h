/*
 * Finding the passwords in a store's address, so that no message shows one. The text may be
 * malformed, so a doubtful part is taken for a password.
 */
#ifndef ASYNCGEN_SETTINGS_PASSWORD_H
#define ASYNCGEN_SETTINGS_PASSWORD_H

#include "spelling.h"

/* The arguments of "%.*s" for quoting input: cut to suit a message, and before any password. */
#define SPAN_SHOWN(span) async__shown_length(span), (span).at

int async__shown_length(struct span text);
/* How much of any text comes before the first place where a password might start. */
size_t async__harmless_length(struct span text);

/* What follows the first "://". Its `at` is NULL if the text has none. */
struct span async__after_scheme(struct span text);
/* The value of the first parameter whose name ends with "password". Its `at` is NULL if none. */
struct span async__password_parameter(struct span text);
/* Whether the text holds a URL with "user:password@" or with a password parameter. */
bool async__has_password(struct span text);

#endif
