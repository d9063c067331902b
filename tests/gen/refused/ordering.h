#include <asyncgen/async.h>
#include <stdlib.h>

struct account { int id; };
struct ASYNC_CLONE(letter_copy, letter_free) letter { char *text; };
struct letter *letter_copy(const struct letter *letter);
void letter_free(struct letter *letter);
typedef unsigned char uuid[16];
int duplicate(int descriptor);
void discard(int descriptor);

ASYNC void two_keys(ASYNC_KEY int a, ASYNC_KEY int b); // parameter 'a' is already its key | keep one
ASYNC void two_priorities(ASYNC_PRIORITY int, ASYNC_PRIORITY int); // parameter 1 is already its priority | keep one
ASYNC void both(ASYNC_KEY ASYNC_PRIORITY int a); // both the key and the priority | in two parameters
ASYNC void repeated(ASYNC_KEY ASYNC_KEY int a);
ASYNC void split(ASYNC_KEY int a, int b);
ASYNC void split(int a, ASYNC_KEY int b); // parameter 'a' is already its key | keep one

ASYNC void by_value(ASYNC_KEY struct account a); // not a string, an integer or a pointer to data | identifies it
ASYNC void real(ASYNC_KEY double a); // not a string, an integer or a pointer to data | identifies it
ASYNC void callback(ASYNC_KEY void (*a)(void)); // not a string, an integer or a pointer to data | identifies it
ASYNC void future(ASYNC_KEY ASYNC_FUTURE(int) a); // not a string, an integer or a pointer to data | identifies it
ASYNC void wide(ASYNC_KEY __int128 a); // wider than 64 bits | 64-bit hash
ASYNC void wide_priority(ASYNC_PRIORITY unsigned __int128 a); // wider than 64 bits | narrower type
ASYNC void real_priority(ASYNC_PRIORITY float a); // it is not an integer | an enum or a bool
ASYNC void text_priority(ASYNC_PRIORITY const char *a); // it is not an integer | an enum or a bool
ASYNC void duplicated(ASYNC_KEY ASYNC_CLONE(duplicate, discard) int a); // would change its value | original value

ASYNC void bare(ASYNC_KEY const struct account *a); // does not keep its object alive | before it: ASYNC_BORROW, ASYNC_STATIC, ASYNC_OWN(destroy), ASYNC_SHARED(retain, release)
ASYNC void copied(ASYNC_KEY ASYNC_COPY(1) const struct account *a); // ASYNC_COPY(1) gives each call a copy | pass the object itself
ASYNC void bytes(ASYNC_KEY ASYNC_BYTES(4) const void *a); // ASYNC_BYTES(4) gives each call a copy | pass the object itself
ASYNC void cloned(ASYNC_KEY const struct letter *a); // from its type, gives each call a copy | pass the object itself
ASYNC void uncloned(ASYNC_KEY ASYNC_BORROW const struct letter *a);
ASYNC void array(ASYNC_KEY ASYNC_BORROW const int a[4]); // it is an array | pass a hash
ASYNC void hidden_array(ASYNC_KEY ASYNC_STATIC const uuid a); // it is an array | pass a hash
ASYNC void letters(ASYNC_KEY const char a[8]); // it is an array | add ASYNC_STRING
ASYNC void counted(ASYNC_KEY ASYNC_COPY(n) const char *a, int n); // must end with a NUL | with no count
ASYNC void writable(ASYNC_KEY char *a); // by its text or by its address | make it const char *
ASYNC void owned(ASYNC_KEY ASYNC_OWN(free) char *a); // by its text or by its address | make it void *

ASYNC ASYNC_BORROW const char *escapes(ASYNC_KEY const char *a); // pointing into the copy | ASYNC_BORROW
ASYNC void other_text(ASYNC_KEY const char *a, const char *data, size_t size); // 'data' of 'other_text' may not be NUL-terminated | ASYNC_COPY(size)

ASYNC ASYNC_KEY void on_function(int a); // ASYNC_KEY is on 'on_function', which is not | before a parameter
ASYNC int ASYNC_PRIORITY on_result(void); // ASYNC_PRIORITY is on 'on_result', which is not | before a parameter
struct order { ASYNC_KEY int customer; }; // ASYNC_KEY is on 'customer', which is not | before a parameter
typedef long ASYNC_KEY customer_id; // ASYNC_KEY is on 'customer_id', which is not | before a parameter
struct ASYNC_KEY tagged; // ASYNC_KEY is on 'tagged', which is not | before a parameter
ASYNC void inner(void (*visit)(ASYNC_PRIORITY int level)); // is on 'level', which is not | before a parameter
