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

#include <asyncgen/hide_macros.h>

struct async_tag;

/* A future of T: a distinct pointer type for each T, which needs no declaration. */
#define ASYNC_FUTURE(T) __typeof__(__typeof__(T)(**)(struct async_tag *))
/* The T of a future. The argument is not evaluated. */
#define ASYNC_VALUE_TYPE(future) __typeof__((*(future))((struct async_tag *)0))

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
}
#define ASYNC__AUTO auto
#define ASYNC__POINTER(pointer) async__pointer(pointer)
#define ASYNC__ASSERT(condition, message) static_assert(condition, message)
#define ASYNC__SAME(A, B) (std::is_same<A, B>::value)
#define ASYNC__SIZED(T) typename async__sized<T>::type
#define ASYNC__IS_POINTER(T) (std::is_pointer<T>::value)
#define ASYNC__SORT(T) (async__sort<ASYNC__SIZED(T)>::value)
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
    typedef ASYNC_VALUE_TYPE(name) name##_t __attribute__((__unused__))

/* The handle of any future. Anything else does not compile. */
#define ASYNC__HANDLE(future) ASYNC__WITH_NAME(ASYNC__HANDLE_, future)
#define ASYNC__HANDLE_(v, future) \
    __extension__({               \
        ASYNC__BIND(v, future);   \
        (async_future *)v;        \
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
