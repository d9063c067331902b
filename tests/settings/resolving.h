/* Short ways to resolve settings and to state what should come out. */
#ifndef TESTS_SETTINGS_RESOLVING_H
#define TESTS_SETTINGS_RESOLVING_H

#include "harness.h"
#include "settings/settings.h"

/* The texts are called a.ini, b.ini and run.ini. Any may be NULL. */
struct input {
    const char *a, *b, *run;
    char *variables[4];
    unsigned cpus; /* 2 if left out */
    struct marked_function marked[4];
    enum settings_stage stage;
};

struct outcome {
    int status;
    struct settings settings;
    struct settings_errors errors;
};

/* Valid until the next call. */
const struct outcome *resolve(struct input input);
/* Fails the test, and ends it, if the input is refused or has no such executor. */
struct async_config config_of(const char *name, struct input input);
/* Fails the test, and ends it, if the input is refused. */
struct settings_policy policy_of(const char *function, const char *executor, struct input input);
/* Whether the input is accepted with `part` in its warnings, or with none if `part` is NULL. */
bool warns(struct input input, const char *part);
/* Whether the input is refused with `part` in the message. Shows the message if not. */
bool is_refused(struct input input, const char *part);
/* Whether both inputs are accepted and give the same settings. */
bool read_alike(struct input first, struct input second);

#define INPUT(...) ((struct input){.a = __VA_ARGS__})
#define CONFIG(name, ...) config_of(name, INPUT(__VA_ARGS__))
#define ASSERT_REFUSED(part, ...) CU_ASSERT(is_refused(INPUT(__VA_ARGS__), part))
#define POLICY(function, executor, ...) policy_of(function, executor, INPUT(__VA_ARGS__))
#define ASSERT_WARNS(part, ...) CU_ASSERT(warns(INPUT(__VA_ARGS__), part))
#define ASSERT_QUIET(...) CU_ASSERT(warns(INPUT(__VA_ARGS__), NULL))
#define ASSERT_ALIKE(clean, ...) CU_ASSERT(read_alike(INPUT(clean), INPUT(__VA_ARGS__)))

#endif
