/*
 * The markers. They mean something only to asyncgen, which defines ASYNCGEN while it reads a
 * header. For any other compiler they expand to nothing.
 */
#ifndef ASYNCGEN_MARKERS_H
#define ASYNCGEN_MARKERS_H

#ifdef ASYNCGEN
/*
 * asyncgen learns from that warning that a marker was dropped, so nothing may switch it off. The
 * message tells it of every marker, even one that the compiler discards without a word. A header
 * may define __attribute__() away, and glibc redefines _Static_assert() before C11, so both are
 * spelt in ways that such macros do not match.
 */
#define ASYNC__MARK(text)                                        \
    _Pragma("clang diagnostic warning \"-Wignored-attributes\"") \
        _Pragma("message \"asyncgen: marker\"") __attribute((__annotate__("asyncgen:" text)))
#define ASYNC__NOTHING
#define ASYNC__REGION(text) _Static_assert ASYNC__NOTHING(1, "asyncgen:" text);
#else
#define ASYNC__MARK(text)
#define ASYNC__REGION(text)
#endif

/**
 * ASYNC - mark a function to be run on an executor
 *
 * Write these markers in a header. asyncgen(1) reads it, and generates f_async and its companions
 * for each marked function. The markers expand to nothing for the compiler.
 *
 *     ASYNC int count_words(const char *path);
 *     ASYNC_ON("mail") void send_mail(const char *to);
 */

/*
 * ASYNC, before a function's declaration, makes its calls run on the executor "default". ASYNC_ON
 * makes them run on the executor `name`, which is a string literal. The settings file must declare
 * that executor; see asyncgen(5).
 *
 * A call outlives the code that made it, so most pointer parameters and results need a marker such
 * as ASYNC_COPY or ASYNC_OWN.
 */
#define ASYNC ASYNC__MARK("on:default")
#define ASYNC_ON(name) ASYNC__MARK("on:" name)
/*
 * Each function that is declared between ASYNC_BEGIN and ASYNC_END runs on the executor `name`,
 * unless its own marker names another. The two must be in the same file, and do not cover what that
 * file includes. They take no semicolon, and do not nest.
 */
#define ASYNC_BEGIN(name) ASYNC__REGION("begin:" name)
#define ASYNC_END ASYNC__REGION("end")
/*
 * ASYNC_AS, before a marked function, makes the generated names begin with the identifier `name` in
 * place of the function's own name. Use it when one of those names is taken.
 */
#define ASYNC_AS(name) ASYNC__MARK("as:" #name)

/**
 * ASYNC_KEY - choose the order in which the calls of a marked function run
 *
 * A marked function may have each of these markers before one of its parameters.
 *
 *     ASYNC void bill(ASYNC_KEY const char *customer,
 *                     ASYNC_PRIORITY int urgency);
 */

/*
 * ASYNC_KEY marks a string, integer or pointer parameter as the key. Calls on one executor that
 * have equal keys run one at a time, in the order in which they were made, whichever functions they
 * call. A call keeps its key through its retries. Strings are compared by their text, and other
 * pointers by their address.
 */
#define ASYNC_KEY ASYNC__MARK("key")
/*
 * ASYNC_PRIORITY marks an integer parameter as the priority. Of the calls that are queued, those
 * with a higher priority start first, and equal ones start in order. A call of a function that has
 * no priority counts as 0. A key's order wins over priorities.
 */
#define ASYNC_PRIORITY ASYNC__MARK("priority")

/** ASYNC_DEFAULT - give a value to a parameter that older stored calls lack */

/*
 *     #define ASYNC_DEFAULT(value)
 *
 * A stored call may have been made by an older release of the program. So when you add a parameter
 * to a durable function, or a member to a struct that it stores, write ASYNC_DEFAULT before it. A
 * stored call that has nothing of that name then gets `value`, which is a constant initializer.
 * Without a default, such a call fails with ASYNC_EMISMATCH.
 *
 *     ASYNC_ON("jobs") void ship(long order, ASYNC_DEFAULT(1) int boxes);
 *
 * Callers still pass every argument. A function that is not durable ignores the marker.
 */
#define ASYNC_DEFAULT(...) ASYNC__MARK("default:" #__VA_ARGS__)

/**
 * ASYNC_COPY - copy what an argument or a result points to
 *
 * These markers give a call its own copy of the data, so that the caller may reuse the original at
 * once. Write one before a parameter, before the function for its result, or on a type.
 *
 *     ASYNC long sum(ASYNC_COPY(count) const int *values, size_t count);
 *
 * An argument is copied when the call is made, and the copy lasts until the body returns. A result
 * is copied when the body returns, and the future owns the copy. Whoever takes it with async_take
 * must free it: with `destroy` after ASYNC_CLONE, and otherwise with free(3). A null pointer stays
 * null. To pass a pointer without copying, see ASYNC_OWN.
 */

/*
 * ASYNC_COPY copies `count` elements, which must be const and hold no pointers. `count` is an
 * expression that may use the other parameters. If it is negative or overflows, the call fails with
 * ASYNC_EINVAL.
 */
#define ASYNC_COPY(count) ASYNC__MARK("copy:" #count)
/* ASYNC_BYTES is like ASYNC_COPY, but `count` is in bytes, whatever the pointer points to. */
#define ASYNC_BYTES(count) ASYNC__MARK("bytes:" #count)
/*
 * ASYNC_STRING copies a string that ends with a NUL. Most `const char *` parameters are copied in
 * that way without a marker, and asyncgen(1) asks for one where it is in doubt. The marker may also
 * stand before a string member of a struct that a durable function stores.
 */
#define ASYNC_STRING ASYNC__MARK("string")
/*
 * ASYNC_CLONE is for a struct that holds pointers. The function `copy` returns a deep copy, and the
 * function `destroy` frees that copy. If `copy` returns NULL, the call fails with ASYNC_ENOMEM.
 */
#define ASYNC_CLONE(copy, destroy) ASYNC__MARK("clone:" #copy "," #destroy)

/**
 * ASYNC_OWN - say who keeps an argument or a result alive
 *
 * These markers pass a pointer or a handle as it is, and say how long it stays valid. Write one
 * before a parameter, before the function for its result, or on a type. To pass a copy instead, see
 * ASYNC_COPY.
 *
 *     ASYNC ASYNC_OWN(free) char *read_all(ASYNC_OWN(fclose) FILE *file);
 *
 * `destroy`, `retain` and `release` name functions or macros that take the value, and the header
 * must declare them. They are never given a null pointer.
 */

/*
 * ASYNC_OWN moves ownership. The caller gives an argument up, and the body must free it. If the
 * body never runs, as when the call is cancelled, `destroy` is called on the argument. A result
 * belongs to the future until someone takes it with async_take. If nobody does, `destroy` is called
 * on it.
 */
#define ASYNC_OWN(destroy) ASYNC__MARK("own:" #destroy)
/*
 * ASYNC_SHARED is for an object that has a reference count. `retain` is called on an argument when
 * the call is made, and `release` when it has ended. The caller keeps its own reference. For a
 * result, the body hands one reference to the future, and each caller of async_take gets a
 * reference of its own.
 */
#define ASYNC_SHARED(retain, release) ASYNC__MARK("shared:" #retain "," #release)
/*
 * ASYNC_BORROW means that the caller keeps the object alive until the call's future has settled. If
 * the caller hands its only reference to that future to a stage, async_timeout or async_any, it
 * must keep the object alive until the new future has settled. Releasing a future does not end the
 * loan, since the call goes on. On a result, the marker means that it points to something that the
 * caller keeps alive.
 */
#define ASYNC_BORROW ASYNC__MARK("borrow")
/* ASYNC_STATIC means that the object outlives every call and future, as a string literal does. */
#define ASYNC_STATIC ASYNC__MARK("static")

#endif
