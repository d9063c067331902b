#include "../inline/notes.h"
