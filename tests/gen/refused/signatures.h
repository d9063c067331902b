#include <asyncgen/async.h>
#include <stdarg.h>
#include <stdnoreturn.h>

ASYNC static void is_static(void); // is static | without static
ASYNC static inline void is_both(void) {} // is static | without static
ASYNC inline void is_inline(void) {} // is inline | without inline
ASYNC void is_defined(void) {} // is defined in the header | source file
ASYNC void no_prototype(); // has no prototype | (void)
ASYNC void variadic(const char *format, ...); // is variadic | fixed parameters
ASYNC void takes_list(va_list list); // is a va_list | format the arguments first
ASYNC void borrows_list(ASYNC_BORROW va_list list); // is a va_list | format the arguments first
ASYNC void labelled(void) __asm__("other"); // asm label | remove the label
ASYNC __attribute__((pure)) int is_pure(int); // declared pure | remove the attribute
ASYNC int is_const(int) __attribute__((const)); // declared const | remove the attribute
ASYNC __attribute__((__noreturn__)) void by_attribute(void); // declared noreturn | remove
ASYNC _Noreturn void by_keyword(void); // declared noreturn | remove
ASYNC noreturn void by_macro(void); // declared noreturn | remove
ASYNC int pure_later(int); // declared pure | remove the attribute
int pure_later(int) __attribute__((pure));
#ifdef __x86_64__
#define FOREIGN __attribute__((ms_abi))
#else
#define FOREIGN __attribute__((preserve_most))
#endif
ASYNC FOREIGN void foreign(int); // calling convention | mark a wrapper

struct empty {};
ASYNC void takes_empty(struct empty value); // or is zero | define the type
struct opaque;
struct flexible { int length; char bytes[]; };
ASYNC void incomplete(struct opaque value); // size is not known | define the type
ASYNC void cut_short(struct flexible value); // size is not known | marked pointer
ASYNC struct { int x; } nameless(void); // type with no name | typedef
ASYNC void scoped(ASYNC_BORROW struct first_seen *value); // only inside the parameter list | before the function
ASYNC void starred(int n, ASYNC_BORROW int cells[*][*]); // unspecified length | name the bound

struct huge { char bytes[65537]; };
struct half { char bytes[32769]; };
struct __attribute__((aligned(8192))) page { char byte; };
ASYNC void too_large(struct huge value); // take 65537 bytes; the limit is 65536 | ASYNC_COPY(1)
ASYNC struct half too_large_together(struct half value); // take 65538 bytes | ASYNC_COPY(1)
ASYNC void too_aligned(struct page value); // alignment of 8192 bytes; the limit is 4096 | ASYNC_BORROW
ASYNC void too_aligned_copy(ASYNC_COPY(1) const struct page *value); // alignment of 8192 | ASYNC_BORROW

/* These only look like the above. */
struct largest { char bytes[65536]; };
ASYNC void just_fits(struct largest value);
ASYNC void takes_noreturn(void (*quit)(int) __attribute__((__noreturn__)));
