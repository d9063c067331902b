#include "harness.h"

#include <CUnit/TestRun.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TESTS = 1024,
    WATCHDOG_SECONDS = 300 /* a test; generous, for emulators and sanitizers on a busy machine */
};

static struct test {
    const char *file, *name;
    void (*run)(void);
} tests[MAX_TESTS];
static size_t test_count;
static void (*after_each)(void);
static const char *volatile running = "start-up";

void harness_add(const char *file, const char *name, void (*test)(void))
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = (struct test){file, name, test};
}

void harness_after_each(void (*clean_up)(void))
{
    after_each = clean_up;
}

static void bark(int signal_number)
{
    static const char prefix[] = "\nwatchdog: hung in ";
    (void)signal_number;
    if (write(STDERR_FILENO, prefix, sizeof prefix - 1) > 0)
        (void)!write(STDERR_FILENO, running, strlen(running));
    abort();
}

static void set_up(void)
{
    const char *seconds = getenv("TEST_WATCHDOG");
    running = CU_get_current_test()->pName;
    alarm(seconds ? (unsigned)strtoul(seconds, NULL, 10) : WATCHDOG_SECONDS);
}

static void tear_down(void)
{
    if (after_each)
        after_each();
}

static void report(CU_pTest test, CU_pSuite suite, CU_pFailureRecord failure)
{
    if (failure || getenv("TEST_VERBOSE"))
        printf("%s: %s, in %s\n", failure ? "FAILED" : "passed", test->pName, suite->pName);
    for (; failure; failure = failure->pNext)
        printf("    %s:%u: %s\n", failure->strFileName ? failure->strFileName : suite->pName,
               failure->uiLineNumber, failure->strCondition);
    (void)fflush(stdout);
}

static bool selected(const struct test *test, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strstr(test->name, argv[i]) || strstr(test->file, argv[i]))
            return true;
    return argc == 1;
}

int main(int argc, char **argv)
{
    if (signal(SIGALRM, bark) == SIG_ERR || CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    for (size_t i = 0; i < test_count; i++) {
        if (!selected(&tests[i], argc, argv))
            continue;
        CU_pSuite suite = CU_get_suite(tests[i].file);
        if (!suite)
            suite =
                CU_add_suite_with_setup_and_teardown(tests[i].file, NULL, NULL, set_up, tear_down);
        if (!suite || !CU_add_test(suite, tests[i].name, tests[i].run))
            return EXIT_FAILURE;
    }
    CU_set_test_complete_handler(report);
    bool passed = CU_run_all_tests() == CUE_SUCCESS && CU_get_number_of_failure_records() == 0 &&
                  CU_get_number_of_asserts() > 0;
    unsigned failed = CU_get_number_of_tests_failed();
    printf("%s: %u passed, %u failed\n", argv[0], CU_get_number_of_tests_run() - failed, failed);
    (void)fflush(stdout);
    CU_cleanup_registry();
    running = "exit";
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
