#include <asyncgen/async.h>

#define AT_START __attribute__((__constructor__(200)))
ASYNC __attribute__((constructor)) void starts(void); // the attribute constructor | a wrapper
ASYNC AT_START void starts_by_macro(void); // the attribute constructor | a wrapper
ASYNC void ends(void); // the attribute destructor | a wrapper
void ends(void) __attribute__((cold, destructor));
ASYNC __attribute__((weak)) void hook(int); // the attribute weak | a wrapper
ASYNC __attribute__((returns_twice)) void twice(void); // the attribute returns_twice | a wrapper
ASYNC void (__attribute__((noreturn)) *quitter(void))(int); // an attribute inside its type | a typedef

ASYNC ASYNC_AS("quoted") void quoted(void); // does not give a name | one identifier
ASYNC_AS(other) void unmarked(void); // has no stubs | add ASYNC
ASYNC void rival(void);
ASYNC ASYNC_AS(rival) void usurper(void); // and so would 'rival' | ASYNC_AS(another_name)
ASYNC ASYNC_AS(a) ASYNC_AS(b) void torn(void); // disagrees with | keep one
ASYNC void on_parameter(ASYNC_AS(x) int value); // which is not a function | before a function's
void timer_fire(void);
ASYNC void timer(void); // would generate 'timer_fire' | ASYNC_AS(another_name)

#pragma GCC diagnostic ignored "-Wattributes"
#define OWNED ASYNC_OWN(free)
ASYNC ASYNC_FUTURE(OWNED char *) in_type_name(void); // on no function, parameter or type | before a function

/* These are harmless. */
typedef void (*quit)(int) __attribute__((noreturn));
ASYNC quit named_quitter(void);
ASYNC __attribute__((cold, section(".text.weak"), deprecated("constructor _Noreturn"))) void cold(void);
ASYNC __attribute__((weak)) int has_no_proxy(void);
