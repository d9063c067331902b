/* The system's errno values. The generator links this too. */
#ifndef ASYNCGEN_OS_ERRORS_H
#define ASYNCGEN_OS_ERRORS_H

struct error_name {
    const char *name;
    int value;
};
#define ERROR_NAME(code)             \
    {                                \
        .name = #code, .value = code \
    }

/* Those that not every system has, from native/. The list ends with a NULL name. */
extern const struct error_name async__native_errors[];
extern const int async__highest_errno;

#endif
