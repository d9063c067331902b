/* An assertion for tests that run in a process of their own. It works on any thread. */
#ifndef TESTS_REQUIRE_H
#define TESTS_REQUIRE_H

#include <stdio.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : unmet(__FILE__, __LINE__, #condition))

/* Skips the exit handlers, which might wait for what has gone wrong. */
static inline _Noreturn void unmet(const char *file, int line, const char *condition)
{
    (void)dprintf(STDOUT_FILENO, "%s:%d: unmet: %s\n", file, line, condition);
    _exit(1);
}

#endif
