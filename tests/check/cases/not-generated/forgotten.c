#include "forgotten.h"

void first(void) {}
