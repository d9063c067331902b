/*
 * The compile-time machinery behind typed futures, for C and C++. Only ASYNC_FUTURE and
 * ASYNC_VALUE_TYPE are for programs; names with a double underscore may change.
 *
 * Each typed macro binds its future to a uniquely named variable, so an argument is expanded and
 * evaluated once however deeply the calls nest.
 */
#ifndef ASYNCGEN_TYPED_H
#define ASYNCGEN_TYPED_H

#include <asyncgen/base.h>

struct async_tag;

/* A future of T: a distinct pointer type for each T, which needs no declaration. */
#define ASYNC_FUTURE(T) __typeof__(__typeof__(T)(**)(struct async_tag *))
/* The T of a future. The argument is not evaluated. */
#define ASYNC_VALUE_TYPE(future) __typeof__((*(future))((struct async_tag *)0))

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
template <class T> struct async__sized {
    typedef T type;
};
template <> struct async__sized<void> {
    typedef char type;
};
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
template <class T> T *async__pointer(T *pointer)
{
    return pointer;
}
inline void *async__pointer(decltype(nullptr))
{
    return nullptr;
}
}
#define ASYNC__AUTO auto
#define ASYNC__POINTER(pointer) async__pointer(pointer)
#define ASYNC__ASSERT(condition, message) static_assert(condition, message)
#define ASYNC__SAME(A, B) (std::is_same<A, B>::value)
#define ASYNC__SIZED(T) typename async__sized<T>::type
#define ASYNC__IS_POINTER(T) (std::is_pointer<T>::value)
#define ASYNC__FITS(From, To) (async__fits<From, To>::value)
#define ASYNC__RECEIVES(T, out) (async__receives<T, decltype(out)>::value)
#else
#define ASYNC__AUTO __auto_type
#define ASYNC__POINTER(pointer) (pointer)
#define ASYNC__ASSERT(condition, message) _Static_assert(condition, message)
#define ASYNC__SAME(A, B) __builtin_types_compatible_p(A, B)
/* An lvalue of type T, or of type char if T is void. Never evaluated. */
#define ASYNC__OBJECT(T) \
    (*_Generic((__typeof__(T) *)0, void * : (char *)0, default : (__typeof__(T) *)0))
#define ASYNC__SIZED(T) __typeof__(ASYNC__OBJECT(T))
#define ASYNC__IS_POINTER(T) (__builtin_classify_type(ASYNC__OBJECT(T)) == 5)
#define ASYNC__IF_BOTH_POINTERS(A, B) \
    __builtin_choose_expr(ASYNC__IS_POINTER(A) & ASYNC__IS_POINTER(B), ASYNC__OBJECT(A), (char *)0)
/* The same type, or a pointer that only gains qualifiers or becomes a pointer to void. */
#define ASYNC__FITS(From, To)                                                                  \
    (ASYNC__SAME(From, To) | (ASYNC__IS_POINTER(From) &                                        \
                              ASYNC__SAME(To, __typeof__(1 ? ASYNC__IF_BOTH_POINTERS(From, To) \
                                                           : ASYNC__IF_BOTH_POINTERS(To, From)))))
#define ASYNC__RECEIVES(T, out)             \
    (ASYNC__SAME(__typeof__(out), void *) | \
     (ASYNC__FITS(T, __typeof__(*(out))) &  \
      !ASYNC__SAME(__typeof__(out), __typeof__(*(out)) const *)))
#endif

#define ASYNC__PASTE(a, b) a##b
#define ASYNC__NAME(counter) ASYNC__PASTE(async__v, counter)
/* Calls `macro` with a fresh variable name in front of the other arguments. */
#define ASYNC__WITH_NAME(macro, ...) ASYNC__WITH_NAME_(macro, ASYNC__NAME(__COUNTER__), __VA_ARGS__)
#define ASYNC__WITH_NAME_(macro, ...) macro(__VA_ARGS__)

/* Declares `name` as the future's value and `name_t` as the type that it carries. */
#define ASYNC__BIND(name, future) \
    ASYNC__AUTO name = (future);  \
    typedef ASYNC_VALUE_TYPE(name) name##_t __attribute__((unused))

/* The handle of any future. Anything else does not compile. */
#define ASYNC__HANDLE(future) ASYNC__WITH_NAME(ASYNC__HANDLE_, future)
#define ASYNC__HANDLE_(v, future) \
    __extension__({               \
        ASYNC__BIND(v, future);   \
        (async_future *)v;        \
    })

#define ASYNC__SIZE(T) sizeof(ASYNC__SIZED(T))
#define ASYNC__ALIGN(T) __alignof__(ASYNC__SIZED(T))

/* Any function, on its way to the runtime after its real type has been checked. */
typedef void (*async__callback)(void);

#endif
