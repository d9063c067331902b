#include "os/errors.h"

#include <errno.h>

const struct error_name async__native_errors[] = {
    ERROR_NAME(EAUTH),        ERROR_NAME(EBADRPC),      ERROR_NAME(ECAPMODE),
    ERROR_NAME(EDOOFUS),      ERROR_NAME(EFTYPE),       ERROR_NAME(EINTEGRITY),
    ERROR_NAME(ENEEDAUTH),    ERROR_NAME(ENOATTR),      ERROR_NAME(ENOTCAPABLE),
    ERROR_NAME(EPROCLIM),     ERROR_NAME(EPROCUNAVAIL), ERROR_NAME(EPROGMISMATCH),
    ERROR_NAME(EPROGUNAVAIL), ERROR_NAME(ERPCMISMATCH), {0},
};

const int async__highest_errno = ELAST;
