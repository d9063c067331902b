#include "other/mail.h"
