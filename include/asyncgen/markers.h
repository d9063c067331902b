/*
 * The markers. They mean something only to asyncgen, which defines ASYNCGEN while it reads; to any
 * other compiler they are nothing.
 */
#ifndef ASYNCGEN_MARKERS_H
#define ASYNCGEN_MARKERS_H

#ifdef ASYNCGEN
/*
 * asyncgen learns from that warning that a marker was dropped, so nothing may switch it off. A
 * header may define __attribute__() away, and glibc redefines _Static_assert() before C11, so both
 * are spelt in ways that such macros do not match.
 */
#define ASYNC__MARK(text)                                        \
    _Pragma("clang diagnostic warning \"-Wignored-attributes\"") \
        __attribute((__annotate__("asyncgen:" text)))
#define ASYNC__NOTHING
#define ASYNC__REGION(text) _Static_assert ASYNC__NOTHING(1, "asyncgen:" text);
#else
#define ASYNC__MARK(text)
#define ASYNC__REGION(text)
#endif

/* Before a function: it runs on the executor "default", or on the named one. */
#define ASYNC ASYNC__MARK("on:default")
#define ASYNC_ON(name) ASYNC__MARK("on:" name)
/* Around functions of one file: as ASYNC_ON(name) on each that has no marker of its own. */
#define ASYNC_BEGIN(name) ASYNC__REGION("begin:" name)
#define ASYNC_END ASYNC__REGION("end")
/* Before a marked function: its stubs are name_async, name_direct and so on. */
#define ASYNC_AS(name) ASYNC__MARK("as:" #name)

/*
 * Before a string, integer or pointer parameter: calls on one executor with equal keys run one at a
 * time, in order. Strings are compared by their text, and other pointers by their address.
 */
#define ASYNC_KEY ASYNC__MARK("key")
/* Before an integer parameter: of the calls that are queued, a higher one runs first. */
#define ASYNC_PRIORITY ASYNC__MARK("priority")
/*
 * Before a parameter of a durable function, or a member of a struct that one stores: the constant
 * that it gets when a stored call has no value of that name. Other functions ignore it.
 */
#define ASYNC_DEFAULT(...) ASYNC__MARK("default:" #__VA_ARGS__)

/* The rest stand before a parameter, before a function for its result, or on a type. */

/* Copy `count` const, pointer-free elements. `count` may name other parameters. */
#define ASYNC_COPY(count) ASYNC__MARK("copy:" #count)
/* As ASYNC_COPY, but `count` is in bytes, whatever the pointer points to. */
#define ASYNC_BYTES(count) ASYNC__MARK("bytes:" #count)
/* It is NUL-terminated: copy it. It may also stand before a char * in a struct that is stored. */
#define ASYNC_STRING ASYNC__MARK("string")
/* The caller keeps it alive until the call's own future settles. */
#define ASYNC_BORROW ASYNC__MARK("borrow")
/* It outlives every call and future. */
#define ASYNC_STATIC ASYNC__MARK("static")
/* Ownership moves. `destroy` runs on an argument that no body gets, or a result nobody takes. */
#define ASYNC_OWN(destroy) ASYNC__MARK("own:" #destroy)
/* A counted handle, held for the length of the call. */
#define ASYNC_SHARED(retain, release) ASYNC__MARK("shared:" #retain "," #release)
/* `copy` returns a deep copy, or NULL if memory runs out. `destroy` frees that copy. */
#define ASYNC_CLONE(copy, destroy) ASYNC__MARK("clone:" #copy "," #destroy)

#endif
