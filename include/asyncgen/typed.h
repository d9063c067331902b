/*
 * The compile-time machinery behind typed futures, for C and C++. Only ASYNC_FUTURE and
 * ASYNC_VALUE_TYPE are for programs; names with a double underscore may change.
 *
 * Each typed macro binds its future to a uniquely named variable, so an argument is expanded and
 * evaluated once however deeply the calls nest.
 *
 * A mistake should give one short error. clang prints three lines for each macro around an error,
 * so a public macro expands straight to its body, and the body makes its own checks. Once a check
 * has failed, a stand-in replaces the wrong argument, so that no other errors follow from it.
 */
#ifndef ASYNCGEN_TYPED_H
#define ASYNCGEN_TYPED_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

/*
 * gcc reports an error in a system header's macro at the program's own line, and does not list the
 * expansions. The project's own builds define ASYNC__CHECK_HEADERS, to see every warning.
 */
#if !defined __clang__ && !defined ASYNC__CHECK_HEADERS
#define ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* With -Wpedantic, clang 22 warns wherever a program expands a macro that uses __COUNTER__. */
#if defined __clang__ && __clang_major__ >= 22
#pragma clang diagnostic ignored "-Wc2y-extensions"
#endif

/*
 * Macros use these in place of the tags. After a tag in a system header's macro, gcc takes the rest
 * of the program's line for that header's, and does not warn of a self-call there.
 */
typedef struct async_tag async__tag;
typedef struct async_error async__error;

/** ASYNC_FUTURE - the type of a future */

/*
 * ASYNC_FUTURE(T) is the type of a future whose value has the type T, which may be void. A future
 * is a handle to the outcome of a call. It is pending until it settles, which means that it
 * succeeds with a value or fails with an error. Each T gives a different pointer type, which you
 * need not declare.
 *
 * Whoever receives a future holds one reference to it, and must give that up exactly once: with
 * async_take, with async_release, or by passing the future to something that takes it over, such as
 * async_then or async_all. To use a future twice, call async_retain.
 *
 * The library never returns NULL for a future. If a call is refused or memory runs out, it returns
 * a future that has failed.
 *
 * Some compilers only warn when a future is assigned to a variable of another future type. Reading
 * the value from that variable returns ASYNC_EINVAL, unless the two value types are of the same
 * size and kind.
 */
#define ASYNC_FUTURE(T) __typeof__(__typeof__(T)(**)(async__tag *))
/* ASYNC_VALUE_TYPE gives the value type of the expression `future`, which it does not evaluate. */
#define ASYNC_VALUE_TYPE(future) __typeof__((*(future))((async__tag *)0))

typedef ASYNC_FUTURE(int) async__stand_in;

/* Sorts of value type. Two types of one sort and size are alike enough to read one as the other. */
#define ASYNC__VOID_SORT 1U
#define ASYNC__SIGNED_SORT 2U
#define ASYNC__UNSIGNED_SORT 3U
#define ASYNC__FLOAT_SORT 4U
#define ASYNC__POINTER_SORT 5U
#define ASYNC__OTHER_SORT 6U

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
template <class T> struct async__sized {
    typedef T type;
};
template <> struct async__sized<void> {
    typedef char type;
};
template <class T> using async__sized_t = typename async__sized<T>::type;
template <class From, class To> struct async__fits : std::is_same<From, To> {
};
template <class From, class To>
struct async__fits<From *, To *>
    : std::integral_constant<bool, std::is_convertible<From *, To *>::value &&
                                       (std::is_void<To>::value ||
                                        std::is_same<const From, const To>::value)> {
};
template <class T, class Out> struct async__receives : std::false_type {
};
template <class T, class To>
struct async__receives<T, To *>
    : std::integral_constant<bool, std::is_void<To>::value || async__fits<T, To>::value> {
};
template <class T, bool = std::is_enum<T>::value> struct async__number {
    typedef T type;
};
template <class T> struct async__number<T, true> : std::underlying_type<T> {
};
template <class T, class N = typename async__number<T>::type>
struct async__sort
    : std::integral_constant<unsigned, std::is_pointer<N>::value          ? ASYNC__POINTER_SORT
                                       : std::is_floating_point<N>::value ? ASYNC__FLOAT_SORT
                                       : !std::is_integral<N>::value      ? ASYNC__OTHER_SORT
                                       : std::is_signed<N>::value         ? ASYNC__SIGNED_SORT
                                                                          : ASYNC__UNSIGNED_SORT> {
};
template <class T> T *async__pointer(T *pointer)
{
    return pointer;
}
inline void *async__pointer(decltype(nullptr))
{
    return nullptr;
}
template <class T> char async__test_future(T (**)(async__tag *));
long async__test_future(...);
template <class T> auto async__or_stand_in(T (**future)(async__tag *)) -> decltype(future)
{
    return future;
}
template <class T> async__stand_in async__or_stand_in(const T &)
{
    return nullptr;
}
}
/* These name no member, since the program may have a macro called `type` or `value`. */
#define ASYNC__AUTO auto
#define ASYNC__FLAG(name, condition) constexpr bool name = (condition)
#define ASYNC__IS_SET(name) name
#define ASYNC__POINTER(pointer) async__pointer(pointer)
#define ASYNC__ASSERT(condition, message) static_assert(condition, message)
#define ASYNC__SAME(A, B) static_cast<bool>(std::is_same<A, B>())
#define ASYNC__SIZED(T) async__sized_t<T>
#define ASYNC__IS_POINTER(T) static_cast<bool>(std::is_pointer<T>())
#define ASYNC__SORT(T) static_cast<unsigned>(async__sort<ASYNC__SIZED(T)>())
#define ASYNC__FITS(From, To) static_cast<bool>(async__fits<From, To>())
#define ASYNC__RECEIVES(T, out) static_cast<bool>(async__receives<T, decltype(out)>())
#define ASYNC__OR_POINTER(object) (object)
#define ASYNC__IS_FUTURE(object) (sizeof(async__test_future(object)) == 1)
#define ASYNC__OR_STAND_IN(v, object) async__or_stand_in(object)
#else
#define ASYNC__AUTO __auto_type
/* A named constant. It is not an enum, which C23 forbids in the initializer of an `auto`. */
#define ASYNC__FLAG(name, condition) typedef char name[1 + (condition)] __attribute__((__unused__))
#define ASYNC__IS_SET(name) (sizeof(name) == 2)
#define ASYNC__POINTER(pointer) (pointer)
#define ASYNC__ASSERT(condition, message) _Static_assert(condition, message)
#define ASYNC__SAME(A, B) __builtin_types_compatible_p(A, B)
/* An lvalue of type T, or of type char if T is void. Never evaluated. */
#define ASYNC__OBJECT(T) \
    (*_Generic((__typeof__(T) *)0, void * : (char *)0, default : (__typeof__(T) *)0))
#define ASYNC__SIZED(T) __typeof__(ASYNC__OBJECT(T))
#define ASYNC__IS_POINTER(T) (__builtin_classify_type(ASYNC__OBJECT(T)) == 5)
/* clang-format off */
#define ASYNC__SORT(T)                                                                     \
    _Generic(ASYNC__OBJECT(T),                                                             \
        char: (char)-1 < 0 ? ASYNC__SIGNED_SORT : ASYNC__UNSIGNED_SORT,                    \
        signed char: ASYNC__SIGNED_SORT, short: ASYNC__SIGNED_SORT,                        \
        int: ASYNC__SIGNED_SORT, long: ASYNC__SIGNED_SORT, long long: ASYNC__SIGNED_SORT,  \
        _Bool: ASYNC__UNSIGNED_SORT, unsigned char: ASYNC__UNSIGNED_SORT,                  \
        unsigned short: ASYNC__UNSIGNED_SORT, unsigned: ASYNC__UNSIGNED_SORT,              \
        unsigned long: ASYNC__UNSIGNED_SORT, unsigned long long: ASYNC__UNSIGNED_SORT,     \
        float: ASYNC__FLOAT_SORT, double: ASYNC__FLOAT_SORT,                               \
        default: ASYNC__IS_POINTER(T) ? ASYNC__POINTER_SORT : ASYNC__OTHER_SORT)
/* clang-format on */
/* Unlike __builtin_choose_expr, it adds no error to one that is already in `condition`. */
#define ASYNC__IF(condition, a, b) \
    _Generic((char(*)[1 + (condition)])0, char(*)[2] : a, default : b)
#define ASYNC__IF_BOTH_POINTERS(A, B) \
    ASYNC__IF(ASYNC__IS_POINTER(A) & ASYNC__IS_POINTER(B), ASYNC__OBJECT(A), (char *)0)
/* The same type, or a pointer that only gains qualifiers or becomes a pointer to void. */
#define ASYNC__FITS(From, To)                                                                  \
    (ASYNC__SAME(From, To) | (ASYNC__IS_POINTER(From) &                                        \
                              ASYNC__SAME(To, __typeof__(1 ? ASYNC__IF_BOTH_POINTERS(From, To) \
                                                           : ASYNC__IF_BOTH_POINTERS(To, From)))))
#define ASYNC__OR_POINTER(object) ASYNC__IF(__builtin_classify_type(object) == 5, object, (char *)0)
#define ASYNC__TARGET(object) __typeof__(*ASYNC__OR_POINTER(object))
#define ASYNC__RECEIVES(T, out)                                                  \
    (ASYNC__SAME(__typeof__(out), void *) |                                      \
     ((__builtin_classify_type(out) == 5) & ASYNC__FITS(T, ASYNC__TARGET(out)) & \
      !ASYNC__SAME(__typeof__(out), ASYNC__TARGET(out) const *)))
/* A pointer to a pointer. A function decays to a pointer too, so that is ruled out. */
#define ASYNC__IS_FUTURE(object)                \
    (ASYNC__IS_POINTER(ASYNC__TARGET(object)) & \
     !ASYNC__SAME(__typeof__(object),           \
                  __typeof__(((void)0, ASYNC__OBJECT(ASYNC__TARGET(object))))))
#define ASYNC__OR_STAND_IN(v, object) ASYNC__IF(ASYNC__IS_SET(v##_bad), (async__stand_in)0, object)
#endif

/* A new name for a variable. A macro that takes it must leave ## to the macros that it calls. */
#define ASYNC__FRESH ASYNC__NAME(__COUNTER__)
#define ASYNC__NAME(counter) ASYNC__PASTE(async__v, counter)
#define ASYNC__PASTE(a, b) a##b
/*
 * Names made from `v`: its value's type, a result's type, a second variable, and the future that is
 * made. That has a variable so that an error in making it does not spread to an enclosing macro.
 */
#define ASYNC__T(v) v##_t
#define ASYNC__R(v) v##_r
#define ASYNC__B(v) v##_b
#define ASYNC__MADE(v) v##_made

/* Declares ASYNC__T(v) for a future, which is not evaluated. */
#define ASYNC__INSPECT(v, future)                    \
    ASYNC__FLAG(v##_bad, !ASYNC__IS_FUTURE(future)); \
    typedef ASYNC_VALUE_TYPE(ASYNC__OR_STAND_IN(v, future)) v##_t __attribute__((__unused__))
#define ASYNC__F(v) __typeof__(ASYNC__OR_STAND_IN(v, v))
#define ASYNC__UNTYPED(v) ((async_future *)ASYNC__OR_STAND_IN(v, v))

/*
 * The checks. EXPECT inspects the variable `v`, and REQUIRE may follow it once. Each spells out the
 * assertion's keyword, because a macro for that would lengthen the error.
 */
#define ASYNC__NO_FUTURE "asyncgen: this needs a future, such as f_async() returns"
#define ASYNC__NO_FUTURES "asyncgen: this needs an array of futures"
#ifdef __cplusplus
#define ASYNC__EXPECT_FUTURE(v) \
    ASYNC__INSPECT(v, v);       \
    static_assert(!ASYNC__IS_SET(v##_bad), ASYNC__NO_FUTURE)
#define ASYNC__EXPECT_FUTURES(v) \
    ASYNC__INSPECT(v, *v);       \
    static_assert(!ASYNC__IS_SET(v##_bad), ASYNC__NO_FUTURES)
#define ASYNC__REQUIRE(v, condition, message)                              \
    ASYNC__FLAG(v##_wrong, ASYNC__IS_SET(v##_bad) ? false : !(condition)); \
    static_assert(!ASYNC__IS_SET(v##_wrong), message)
#else
#define ASYNC__EXPECT_FUTURE(v) \
    ASYNC__INSPECT(v, v);       \
    _Static_assert(!ASYNC__IS_SET(v##_bad), ASYNC__NO_FUTURE)
#define ASYNC__EXPECT_FUTURES(v) \
    ASYNC__INSPECT(v, *v);       \
    _Static_assert(!ASYNC__IS_SET(v##_bad), ASYNC__NO_FUTURES)
#define ASYNC__REQUIRE(v, condition, message)                              \
    ASYNC__FLAG(v##_wrong, ASYNC__IS_SET(v##_bad) ? false : !(condition)); \
    _Static_assert(!ASYNC__IS_SET(v##_wrong), message)
#endif

/* The handle of any future. Anything else does not compile. */
#define ASYNC__HANDLE(v, future)                          \
    __extension__({                                       \
        ASYNC__AUTO v = (future);                         \
        ASYNC__EXPECT_FUTURE(v);                          \
        async_future *ASYNC__MADE(v) = ASYNC__UNTYPED(v); \
        ASYNC__MADE(v);                                   \
    })

#define ASYNC__SIZE(T) sizeof(ASYNC__SIZED(T))
#define ASYNC__ALIGN(T) __alignof__(ASYNC__SIZED(T))

/*
 * C compilers may only warn when one type of future is assigned to another, so each future also
 * carries a code for its type's sort and size. Types wider than 8 bytes differ only by size.
 */
#define ASYNC__VOID_CODE (ASYNC__VOID_SORT << 13)
#define ASYNC__CODE(T)                                                                        \
    (ASYNC__SAME(T, void) ? ASYNC__VOID_CODE                                                  \
                          : (ASYNC__SIZE(T) > 8 ? ASYNC__OTHER_SORT : ASYNC__SORT(T)) << 13 | \
                                (unsigned)(ASYNC__SIZE(T) % 8191))

/* What the runtime is told about a value type. The size of void is 0. */
typedef struct async__type {
    size_t size;
    unsigned align, code;
} async__type;

static inline async__type async__type_of(size_t size, size_t align, unsigned code)
{
    async__type type = {code == ASYNC__VOID_CODE ? 0 : size, (unsigned)align, code};
    return type;
}

#define ASYNC__TYPE(T) async__type_of(ASYNC__SIZE(T), ASYNC__ALIGN(T), ASYNC__CODE(T))

/* Any function, on its way to the runtime after its real type has been checked. */
typedef void (*async__callback)(void);

#include <asyncgen/restore_macros.h>

#endif
