/*
 * The tests' main(): runs every TEST under CUnit and a watchdog, and fails if an assertion failed
 * or none ran. Arguments select the tests whose names contain one of them. CUnit's assertions are
 * not thread-safe: assert on the test's own thread only.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <CUnit/CUnit.h>

void harness_add(const char *file, const char *name, void (*test)(void));
/* Runs after each test of the program. */
void harness_after_each(void (*clean_up)(void));

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        harness_add(__FILE__, #name, name);                        \
    }                                                              \
    static void name(void)

#endif
