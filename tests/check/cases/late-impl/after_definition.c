void flush_queue(void) {}

#include "mail.impl.h" /* 10 late-impl */
