/* What must hold for any input at all. Every test's input, and the fuzzer's, is held to it. */
#ifndef TESTS_SETTINGS_INVARIANTS_H
#define TESTS_SETTINGS_INVARIANTS_H

#include "settings/settings.h"

/* The password that tests and the fuzzer's seeds use. */
#define SECRET "hunter2"

/* What async__settings_write_store writes. The caller frees it. */
char *shown_store(const char *address);
/* What async__settings_print writes. The caller frees it. */
char *printed_settings(const struct settings *settings);
bool same_settings(const struct settings *a, const struct settings *b);
/* Describes the first invariant that the layers break, or returns NULL. */
const char *broken_invariant(const struct settings_layers *layers);

#endif
