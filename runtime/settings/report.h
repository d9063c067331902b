/* Collects located errors into a struct settings_errors. */
#ifndef ASYNCGEN_SETTINGS_REPORT_H
#define ASYNCGEN_SETTINGS_REPORT_H

#include "password.h"
#include "settings.h"

enum layer {
    LAYER_BUILT_IN,
    LAYER_FILE,
    LAYER_ENVIRONMENT
};

struct place {
    const char *name; /* a file, or a whole "NAME=value" of the environment */
    unsigned line;    /* 0 for none */
    enum layer layer;
};

struct report {
    struct settings_errors *errors;
    const char *severity; /* "error", unless the owner changes it */
    size_t length;
    int status; /* 0, ASYNC_ESETTINGS or ASYNC_ENOMEM */
    bool full;  /* nothing more is recorded, so readers may stop */
};

struct place_text {
    char text[512];
};

struct report async__report_start(struct settings_errors *errors);
void async__report(struct report *report, struct place place, const char *format, ...)
    ASYNC_PRINTF(3, 4);
/* Replaces whatever was reported, and ends the report. */
void async__report_no_memory(struct report *report, struct place place);
/* "file:line", or a variable's name. */
struct place_text async__place_text(struct place place);

#endif
