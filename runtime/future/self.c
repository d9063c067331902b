#include "future/self.h"

THREAD_LOCAL struct self async__self;
