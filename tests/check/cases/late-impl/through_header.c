#include "common.h"
#include "store.impl.h" /* 10 late-impl */
