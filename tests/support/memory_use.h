/* How much memory the process is using. */
#ifndef TESTS_MEMORY_USE_H
#define TESTS_MEMORY_USE_H

/* In bytes: what is resident, or under a sanitizer what is allocated. */
long memory_in_use(void);

#endif
