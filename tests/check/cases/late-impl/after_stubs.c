#include "mail.async.h"
#include "mail.impl.h" /* 10 late-impl */
