#include <asyncgen/async.h>
#include <stdlib.h>
#include <string.h>

union number { int i; float f; };
struct cell { int kind; union number values[2]; };
struct row { struct cell cell; };
struct variant { int kind; union { int i; float f; }; };
struct hook { void (*call)(void); };
struct node { struct node *next; };
struct span { char *data; size_t length; };
struct range { const char *begin, *end; };
struct names { char *names[4]; size_t count; };
struct fixed { const unsigned bit : 1; };
struct packet { int length; char data[]; };
struct old_packet { int length; char data[1]; };
struct counter { _Atomic int hits; };
struct sizes { int of[4]; };
struct text { char *text; };
struct opaque;
typedef ASYNC_OWN(shut) int descriptor;
struct file { descriptor fd; };
typedef float quad __attribute__((vector_size(16)));
void shut(int fd);
int twin(int fd);
void *copy(const void *object);
void hold(void *object);
#define CLONED ASYNC_CLONE(copy, free)

ASYNC void a1(union number n); // parameter 'n' of 'a1', which is durable, is a union | a member for each case
ASYNC void a2(struct row r); // cannot be stored: 'r.cell.values[0]' is a union | a member for each case
ASYNC struct variant a3(void); // 'result.(anonymous)' is a union | a member for each case
ASYNC void a4(struct hook h); // 'h.call' is a function pointer | an enum or a name
ASYNC void a5(void call(void)); // is a function pointer | an enum or a name
ASYNC void a6(CLONED const struct node *n); // 'n[0].next' is a pointer | only char * can be followed
ASYNC void a7(CLONED const struct span *s); // 's[0].data' may not be NUL-terminated: member 'length' | put ASYNC_STRING before the member
ASYNC void a8(CLONED const struct range *r); // the two ends of a range | put ASYNC_STRING before the member
ASYNC void a9(CLONED const struct names *n); // member 'count' looks like its length | put ASYNC_STRING before the member
ASYNC void b1(struct fixed f); // 'f.bit' is a const bit-field | remove the const
ASYNC void b2(CLONED const struct packet *p); // ends in an array of any length | ASYNC_COPY(count)
ASYNC void b3(CLONED const struct old_packet *p); // ends in an array of any length | ASYNC_COPY(count)
ASYNC void b4(struct counter c); // 'c.hits' is atomic | the plain type
ASYNC void b5(quad q); // is a vector | an array in a struct
ASYNC void b6(__int128 n); // has the type __int128 | up to 64 bits
ASYNC void b7(_Complex int n); // has the type _Complex int | up to 64 bits
ASYNC void b8(CLONED const struct opaque *o); // members are not known | define the type
ASYNC void b9(CLONED const struct file *f); // 'f[0].fd' is a handle | a name or an id

ASYNC void c1(ASYNC_BORROW int *p); // has ASYNC_BORROW, but | pass a value
ASYNC void c2(ASYNC_STATIC const char *p); // has ASYNC_STATIC, but | pass a value
ASYNC void c3(ASYNC_SHARED(hold, free) void *p); // has ASYNC_SHARED(hold, free), but | pass a value
ASYNC void c4(ASYNC_OWN(free) char *p); // has ASYNC_OWN(free), but | pass a value
ASYNC void c5(descriptor fd); // has ASYNC_OWN(shut) from its type | pass a value
ASYNC ASYNC_OWN(hold) char *c6(void); // has ASYNC_OWN(hold), but | return a value
ASYNC ASYNC_OWN(free) unsigned char *c7(void); // has ASYNC_OWN(free), but | return a value
ASYNC void c8(int *p); // could dangle | pass a value
ASYNC void c9(ASYNC_KEY ASYNC_STATIC void *p); // compared by its address | an integer or a string
ASYNC void d1(ASYNC_FUTURE(int) f); // is a future | call d1_then
ASYNC ASYNC_FUTURE(char *) d2(void); // whose value has a pointer | return the value itself
ASYNC ASYNC_FUTURE(int *) d3(void); // is a pointer | hold the data itself
ASYNC void d4(ASYNC_CLONE(twin, shut) int fd); // only a clone of one struct | pass a value
ASYNC void d5(CLONED const int *p); // only a clone of one struct | pass a value
ASYNC void d6(ASYNC_BYTES(n) const int *p, int n); // only void and characters | ASYNC_COPY(count)

ASYNC void e1(int); // parameter 1 of 'e1', which is durable, has no name | name it
void e2(int before);
ASYNC void e2(int after); // is named 'before' in another declaration | the same names
ASYNC void e3(ASYNC_COPY(1) const int *n, ASYNC_COPY(*n) const int *p); // reads through a pointer, parameter 'n' | an integer parameter
ASYNC void e4(ASYNC_STRING const char *s, ASYNC_COPY(strlen(s)) const char *p); // reads through a pointer, parameter 's' | an integer parameter
ASYNC void e5(struct sizes s, int i, ASYNC_COPY(s.of[i]) const char *p); // parameter 'i' in a subscript | an integer parameter
ASYNC void e6(ASYNC_COPY(1) const int *w, ASYNC_COPY(2) const int p[2][*w]); // reads through a pointer, parameter 'w' | an integer parameter
ASYNC void fine(struct sizes s, ASYNC_COPY(s.of[1] / sizeof(p[0])) const int *p);
