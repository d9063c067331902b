/* Recognising YAML, which Spring's users often have, so as to refuse it in one message. */
#ifndef ASYNCGEN_SETTINGS_YAML_H
#define ASYNCGEN_SETTINGS_YAML_H

#include "spelling.h"

/*
 * The number of the first line that shows the text to be YAML, or 0. No valid settings file has
 * such a line: YAML with only flat keys, such as "mail.type: single", is also a settings file.
 */
unsigned async__yaml_line(struct span text);

#endif
