#include <asyncgen/async.h>

struct point { int x, y; };
enum color { RED };
enum fruit { APPLE };
extern int variable;

ASYNC void a1(ASYNC_DEFAULT() int n); // it is empty | one constant
ASYNC void a2(ASYNC_DEFAULT(1, 2) struct point p); // more than one value | with braces
ASYNC void a3(ASYNC_DEFAULT(1; int x) int n); // more than one value | one constant
ASYNC void a4(ASYNC_DEFAULT({1) int n); // brackets do not match | one constant
ASYNC void a5(ASYNC_DEFAULT(&variable) ASYNC_COPY(1) const int *p); // can only be NULL | ASYNC_DEFAULT(NULL)
ASYNC void a6(ASYNC_DEFAULT(MISSING) int n); // on parameter 'n' of 'a6' does not compile | one constant
ASYNC void a7(ASYNC_DEFAULT(variable) int n); // does not compile | one constant
ASYNC void a8(ASYNC_DEFAULT("one") int n); // does not compile | one constant
ASYNC void a9(ASYNC_DEFAULT(1) const char *name); // does not compile | one constant
ASYNC void b1(ASYNC_DEFAULT(300) unsigned char c); // changes value from 300 | one constant
ASYNC void b2(ASYNC_DEFAULT(1.5) int n); // changes value from 1.5 | one constant
ASYNC void b3(ASYNC_DEFAULT({1, 2, 3}) struct point p); // excess elements | one constant
ASYNC void b4(ASYNC_DEFAULT(NULL) int n); // does not compile | one constant
ASYNC void b5(ASYNC_DEFAULT("no") bool on); // does not compile | one constant
ASYNC void b6(ASYNC_DEFAULT(APPLE) enum color c); // does not compile | one constant

struct wrong {
    ASYNC_DEFAULT("one") int n; // on member 'n' does not compile | one constant
    ASYNC_DEFAULT(9) unsigned bits : 2; // on member 'bits' does not compile | one constant
    ASYNC_DEFAULT("too long") char word[4]; // on member 'word' does not compile | one constant
};
ASYNC void c1(struct wrong first, struct wrong second);
struct empty { ASYNC_DEFAULT() int n; };
ASYNC void c2(struct empty e); // 'e.n' has ASYNC_DEFAULT(), but it is empty | one constant
ASYNC void c3(ASYNC_DEFAULT(1) ASYNC_DEFAULT(2) int n); // disagrees with | keep one
ASYNC ASYNC_DEFAULT(1) int c4(void); // not a parameter or a named member | before a parameter
typedef ASYNC_DEFAULT(1) int one; // not a parameter or a named member | before a parameter
struct number { ASYNC_STRING int n; }; // means nothing on 'n' | before a marked function
