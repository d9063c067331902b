#include <asyncgen/async.h>
#include <netinet/in.h>
#include <stdlib.h>

struct point { int x, y; };
struct header { int kind; unsigned length; };
struct packet { int n; char data[0]; };
struct wrapped { int kind; struct packet packet; };
struct either { int n; union { char narrow[0]; int wide[0]; }; };
struct old_packet { int n; char data[1]; };
struct old_either { int n; union { char narrow[1]; int wide[1]; } data; };
struct marks_a_place { int a; char here[0]; int b; };
struct node { struct node *next; };

ASYNC void address(ASYNC_COPY(n) const struct sockaddr *to, int n); // a socket address is measured in bytes | write ASYNC_BYTES(n)
ASYNC void cut_short(ASYNC_COPY(1) const struct sockaddr *to); // most addresses are larger | it: ASYNC_BYTES(size)
ASYNC void family(ASYNC_COPY(len) const struct sockaddr_in *address, int len); // the size of one struct | write ASYNC_BYTES(len)
ASYNC void singular(ASYNC_COPY(size) const struct header *status, int size); // the size of one struct | write ASYNC_BYTES(size)
ASYNC void option(ASYNC_COPY(n) const int *value, socklen_t n); // 'n' is a socklen_t | write ASYNC_BYTES(n)
ASYNC void named(ASYNC_COPY(nBytes) const short *samples, int nBytes); // it uses 'nBytes' | write ASYNC_BYTES(nBytes)
ASYNC void product(ASYNC_COPY(n * sizeof(int)) const int *v, int n); // it uses sizeof | write ASYNC_BYTES
ASYNC void whole(ASYNC_COPY(sizeof *at) const struct point *at); // it uses sizeof | write ASYNC_BYTES
ASYNC void versioned(ASYNC_COPY(size) const struct header *info, size_t size); // the size of one struct | ASYNC_BYTES((size) * sizeof(const struct header))
ASYNC void itself(ASYNC_COPY(h->length) const struct header *h); // the size of one struct | write ASYNC_BYTES(h->length)
ASYNC void unmarked(const struct sockaddr *to, socklen_t n); // could dangle | it: ASYNC_BYTES(size)

ASYNC void zero(ASYNC_COPY(1) const struct packet *p); // end in an array of any length | it: ASYNC_BYTES(size)
ASYNC void nested(ASYNC_COPY(1) const struct wrapped *p); // end in an array of any length | ASYNC_BYTES
ASYNC void in_union(ASYNC_COPY(1) const struct either *p); // end in an array of any length | ASYNC_BYTES
ASYNC void one(ASYNC_COPY(1) const struct old_packet *p); // end in an array of any length | ASYNC_BYTES
ASYNC void one_of(ASYNC_COPY(1) const struct old_either *p); // end in an array of any length | ASYNC_BYTES
ASYNC void by_value(struct packet p); // size is not known | marked pointer

ASYNC void writable(ASYNC_BYTES(n) struct point *p, int n); // writes would go to the copy | ASYNC_BORROW
ASYNC void pointers(ASYNC_BYTES(n) const struct node *p, int n); // would still dangle | ASYNC_CLONE
ASYNC void number(ASYNC_BYTES(4) int n); // does not point to data | remove the marker
ASYNC void misspelt(ASYNC_BYTES(m) const int *v, int n); // 'm' | integer parameters
ASYNC ASYNC_COPY(p->x) const int *freed(ASYNC_OWN(free) struct point *p); // may have destroyed parameter 'p' | another parameter
ASYNC void swapped(int a, int b, ASYNC_COPY(a) const int *v, const int *w);
void swapped(int b, int a, const int *v, ASYNC_COPY(b) const int *w); // which parameter is 'b' | the same names

/* These count elements. */
ASYNC void peers(ASYNC_COPY(len) const struct sockaddr_in *peers, int len, ASYNC_COPY(1) const struct sockaddr_in *self);
ASYNC ASYNC_COPY(at.x) const int *member(struct point at, ASYNC_OWN(free) char *x);
ASYNC void points(ASYNC_COPY(size) const struct point *points, size_t size);
ASYNC void line(ASYNC_COPY((size_t)len) const struct point *p, int len);
ASYNC void values(ASYNC_COPY(size) const int *p, size_t size);
ASYNC void divided(ASYNC_COPY(bytes / sizeof *v) const int *v, size_t bytes);
ASYNC void octets(ASYNC_COPY(bytes) const unsigned char *v, size_t bytes);
ASYNC void closed(ASYNC_COPY(1) const struct marks_a_place *p, struct old_packet by_value);
