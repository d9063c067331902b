#ifndef UNAWARE_H
#define UNAWARE_H

void report_unaware(const char **where);

#endif
