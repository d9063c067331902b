/**
 * internal
 *
 * The code that asyncgen(1) generates uses these names. Each generated function, or stub, puts its
 * arguments in a struct on its stack, called a frame, and passes that to the runtime with a
 * description of the marked function. The runtime copies the frame into a task, and copies or takes
 * over each argument as the description says.
 */
#ifndef ASYNCGEN_STUB_H
#define ASYNCGEN_STUB_H

#include <asyncgen/async.h>
#include <asyncgen/schema.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* Changes, along with the library's soname, whenever a public header's layouts or meanings do. */
#define ASYNC_STUB_ABI 2

enum {
    ASYNC_MAX_PARAMETERS = 127,
    ASYNC_MAX_FRAME = 65536, /* bytes of result and arguments, not counting copies */
    ASYNC_MAX_ALIGN = 4096
};

/* One generated source file. */
struct async_module {
    unsigned abi;
    const char *settings_name;               /* for messages; NULL if there were no settings */
    const char *const *settings;             /* the text in pieces, ending with NULL */
    struct async_function *const *functions; /* ending with NULL; or NULL if there are none */
    const struct async_provider *provider;   /* NULL unless its settings need the one below */
    struct async_module *next;               /* the runtime's */
    bool registered, has_own_settings;       /* the runtime's */
};

/* The provider of SQLite and PostgreSQL stores. Its name is what the linker says is missing. */
ASYNC_API const struct async_provider async_durable_executors_need_libasyncgen_durable;

enum async_carry {
    ASYNC_CARRY_VALUE,  /* the bytes are enough */
    ASYNC_CARRY_STATIC, /* as VALUE, but it points to something that is not ours */
    ASYNC_CARRY_BORROW, /* as STATIC, but only until the call has ended */
    ASYNC_CARRY_STRING,
    ASYNC_CARRY_ARRAY,
    ASYNC_CARRY_OWN,
    ASYNC_CARRY_SHARED,
    ASYNC_CARRY_FUTURE /* a result only: the body returns a future, whose outcome is adopted */
};

/* What a parameter means to the runtime. A function has at most one key and one priority. */
enum async_role {
    ASYNC_ROLE_NONE,
    ASYNC_ROLE_STRING_KEY, /* a pointer to text that ends with a NUL, or NULL */
    ASYNC_ROLE_NUMBER_KEY, /* an integer of 1, 2, 4 or 8 bytes */
    ASYNC_ROLE_POINTER_KEY,
    ASYNC_ROLE_PRIORITY /* such an integer */
};

/*
 * A parameter or a result, and its place in the frame. A STRING or ARRAY argument is copied into
 * the task; such a result is copied to malloc'd memory and then owned. NULL stays NULL.
 */
struct async_slot {
    size_t offset;
    size_t size; /* 0 for a void result */
    enum async_carry carry;
    unsigned type;  /* ASYNC__CODE of its type, or of the value of a future that is returned */
    bool is_future; /* an OWN parameter that is a future */
    enum async_role role;
    bool is_signed; /* for a role that is an integer */

    /* ARRAY. `count` returns false if the count is negative or overflows. */
    size_t element_size, element_align;
    bool (*count)(const void *frame, size_t *count);

    /* These take the slot's address, and pass over a NULL pointer. */
    void (*retain)(void *slot);  /* SHARED */
    void (*release)(void *slot); /* SHARED, and OWN's destroy */
    /*
     * Replaces the value with a deep copy, or returns false. A SHARED parameter has this in place
     * of `retain`. An OWN result that has it is copied when the body returns.
     */
    bool (*clone)(void *slot);
};

/* Initializers for where a slot is and what type it has. */
#define ASYNC_STUB_SLOT(Frame, member) ASYNC__SLOT(Frame, member, __typeof__(((Frame *)0)->member))
#define ASYNC_STUB_FUTURE_SLOT(Frame, member) \
    ASYNC__SLOT(Frame, member, ASYNC_VALUE_TYPE(((Frame *)0)->member))
#define ASYNC_STUB_MEMBER(Frame, member) (((Frame *)0)->member)
/* The compiler decides, since the sign of a char or an enum depends on the target. */
#define ASYNC_STUB_IS_SIGNED(Frame, member) \
    ((__typeof__(((Frame *)0)->member))-1 < (__typeof__(((Frame *)0)->member))1)
#define ASYNC__SLOT(Frame, member, T)                                                    \
    .offset = offsetof(Frame, member), .size = sizeof(__typeof__(((Frame *)0)->member)), \
    .type = ASYNC__CODE(T)

/* One marked function. It is static and not const: the runtime keeps its binding here. */
struct async_function {
    const char *name;
    const char *executor;
    struct async_module *module;
    /* Calls the body and stores its result. Read it atomically: async_replace may change it. */
    void (*run)(void *frame);
    size_t frame_size, frame_align;
    struct async_slot result; /* always at offset 0 */
    const struct async_slot *parameters;
    size_t parameter_count;
    /* NULL unless it is durable. No parameter then lies in the first pointer's worth of the frame.
     */
    const struct async_signature *signature;
    struct {
        async_executor *executor;
        struct async_function *next;
        void *timing, *policy, *stored;
        unsigned carries;
    } bound; /* the runtime's; starts zeroed */
};

/* From the module's constructor: adds its settings and keeps its shared object loaded. */
ASYNC_API void async_stub_register(struct async_module *module);

/* Each takes over the frame's owned arguments, whatever happens. `frame` may be NULL if empty. */
ASYNC_API void async_stub_fire(struct async_function *function, void *frame);
ASYNC_API async_future *async_stub_submit(struct async_function *function, void *frame);
ASYNC_API async_future *async_stub_after(struct async_function *function, void *frame,
                                         async_duration delay);
/* Not for a function with an OWN parameter. */
ASYNC_API async_future *async_stub_every(struct async_function *function, void *frame,
                                         async_schedule schedule);
/*
 * Consumes `first`, and `second` unless it is NULL. Their values become the first `fed` parameters
 * (0, 1 or 2), which the stub leaves unset.
 */
ASYNC_API async_future *async_stub_then(struct async_function *function, void *frame,
                                        async_future *first, async_future *second, unsigned fed);
/* For async_find_call. */
ASYNC_API async_future *async_stub_find(struct async_function *function, const char *id);

/*
 * The handle of a future whose value fits a parameter of type T; else `message` at compile time.
 * Give ASYNC__FRESH as `v`.
 */
#define ASYNC_STUB_INPUT(v, future, T, message)                              \
    __extension__({                                                          \
        ASYNC__AUTO v = (future);                                            \
        ASYNC__EXPECT_FUTURE(v);                                             \
        ASYNC__REQUIRE(v, ASYNC__FITS(ASYNC__T(v), __typeof__(T)), message); \
        ASYNC__UNTYPED(v);                                                   \
    })
/* The handle of a future of any type. */
#define ASYNC_STUB_ANY_INPUT(future) ASYNC__HANDLE(ASYNC__FRESH, future)

/* In place of a form that a function cannot have. */
#define ASYNC_STUB_MISSING(message) \
    __extension__({                 \
        ASYNC__ASSERT(0, message);  \
        async_done();               \
    })

/*
 * What the generator read may not be what the compiler reads: the header may have changed since, or
 * libclang may have taken another branch of an #if. So generated code asserts what it relies on.
 */
#ifdef __cplusplus
#define ASYNC_STUB_ASSUME(subject, condition) static_assert(true, subject)
#else
#define ASYNC_STUB_ASSUME(subject, condition)                                                      \
    _Static_assert(condition, "asyncgen: " subject " is not what these stubs were generated for: " \
                              "run asyncgen again with the flags that the compiler gets, and "     \
                              "check that no #if gives libclang another declaration")
#endif
#define ASYNC_STUB_HAS_TYPE(object, ...) \
    __builtin_types_compatible_p(__typeof__(object), __VA_ARGS__)
#define ASYNC_STUB_IS_ARRAY(object) \
    (!ASYNC_STUB_HAS_TYPE(object, __typeof__(&(object)[0])) && sizeof(object) > 0)
#define ASYNC_STUB_IS_CALLBACK(object) ASYNC_STUB_HAS_TYPE(*(object), __typeof__(**(object)))
/* Those classes are pointers, structs, unions and arrays. */
#define ASYNC_STUB_IS_NUMBER(object)         \
    (__builtin_classify_type(object) != 5 && \
     (__builtin_classify_type(object) < 12 || __builtin_classify_type(object) > 14))
/* Those classes are integers, characters, enums and bools. */
#define ASYNC_STUB_IS_INTEGER(object) \
    (__builtin_classify_type(object) >= 1 && __builtin_classify_type(object) <= 4)
#define ASYNC_STUB_IS_POINTER(object) (__builtin_classify_type(object) == 5)
#define ASYNC_STUB_POINTS_TO_CHAR(object) \
    _Generic(object, char * : 1, const char * : 1, const volatile char * : 1, default : 0)
#define ASYNC_STUB_FITS(Frame) \
    (sizeof(Frame) <= ASYNC_MAX_FRAME && __alignof__(Frame) <= ASYNC_MAX_ALIGN)

/* For the schemas of durable functions. The comma takes the qualifiers off a type. */
#define ASYNC_STUB_TYPE_OF(object) __typeof__((void)0, object)
#define ASYNC_STUB_SCHEMA(its_sort, T) .sort = (its_sort), .size = sizeof(T), .align = _Alignof(T)
#define ASYNC_STUB_SIGN(T) .is_signed = ((T)-1 < (T)1)
/* The sort of a number, where an enum counts as an integer; or else -1. */
#define ASYNC_STUB_SORT_OF(T)                \
    _Generic(*(T *)0, char                   \
             : ASYNC_SORT_CHAR, _Bool        \
             : ASYNC_SORT_BOOL, float        \
             : ASYNC_SORT_FLOAT, double      \
             : ASYNC_SORT_FLOAT, long double \
             : ASYNC_SORT_FLOAT, default     \
             : ASYNC_STUB_IS_INTEGER(*(T *)0) && sizeof(T) <= 8 ? ASYNC_SORT_INTEGER : -1)
/* Has the compiler look at an initializer for a T, and defines nothing. */
#define ASYNC_STUB_FILL(T, ...) \
    _Static_assert(__extension__ sizeof((T)__VA_ARGS__) == sizeof(T), "")
/* Nothing can give the type of a bit-field, so this asks only whether a T is as wide. */
#define ASYNC_STUB_BITS_FIT(object, T) \
    (ASYNC_STUB_IS_INTEGER(object) && sizeof(+(object)) <= sizeof(+(T)0))

/*
 * An attribute that makes each use of a function a warning, and a pragma that keeps -Werror from
 * making it an error. gcc's `warning` attribute would miss the calls that it inlines.
 */
#ifdef __clang__
#define ASYNC_STUB_SELF_CALL(message)                                                     \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"") \
        __attribute__((__diagnose_if__(1, message, "warning"))) _Pragma("clang diagnostic pop")
#define ASYNC_STUB_ONLY_WARN _Pragma("clang diagnostic warning \"-Wuser-defined-warnings\"")
#else
#define ASYNC_STUB_SELF_CALL(message) __attribute__((__deprecated__(message)))
#define ASYNC_STUB_ONLY_WARN _Pragma("GCC diagnostic warning \"-Wdeprecated-declarations\"")
#endif

/*
 * The arithmetic of counts. An overflow, a negative factor or a division by zero gives
 * ASYNC__NO_COUNT, and so does any operation on that.
 */
#define ASYNC__NO_COUNT (-__LONG_LONG_MAX__ - 1)
/* The value of an integer of any type. */
#define ASYNC_STUB_TERM(term)                                                                    \
    __extension__({                                                                              \
        _Static_assert(__builtin_classify_type(term) >= 1 && __builtin_classify_type(term) <= 4, \
                       "asyncgen: a term is not an integer");                                    \
        long long async__term;                                                                   \
        __builtin_add_overflow(+(term), 0, &async__term) ? ASYNC__NO_COUNT : async__term;        \
    })

static inline long long async_stub_add(long long a, long long b)
{
    if (a == ASYNC__NO_COUNT || b == ASYNC__NO_COUNT || __builtin_add_overflow(a, b, &a))
        return ASYNC__NO_COUNT;
    return a;
}

static inline long long async_stub_subtract(long long a, long long b)
{
    return b == ASYNC__NO_COUNT ? b : async_stub_add(a, -b);
}

static inline long long async_stub_multiply(long long a, long long b)
{
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &a) ? ASYNC__NO_COUNT : a;
}

static inline long long async_stub_divide(long long a, long long b)
{
    return a < 0 || b <= 0 ? ASYNC__NO_COUNT : a / b;
}

static inline long long async_stub_remainder(long long a, long long b)
{
    return a < 0 || b <= 0 ? ASYNC__NO_COUNT : a % b;
}

static inline long long async_stub_shift_left(long long a, long long b)
{
    return b < 0 || b >= 63 ? ASYNC__NO_COUNT : async_stub_multiply(a, 1LL << b);
}

static inline long long async_stub_shift_right(long long a, long long b)
{
    return a < 0 || b < 0 || b >= 63 ? ASYNC__NO_COUNT : a >> b;
}

/* False if `count` is negative or too large for a size_t. */
static inline bool async_stub_count(long long count, size_t *out)
{
    return !__builtin_add_overflow(count, 0, out);
}

/*
 * Fork and join with no allocation. The forker keeps a record and a frame on its stack, and links
 * the record into a list that only its own thread touches. If no thief has come by the time it
 * joins, it unlinks the record and calls the body itself, with no locked instruction. A thief
 * raises `attention` and forces a memory barrier on the owner before it reads the list, which is
 * why compiler barriers are enough here. Off a fork-join worker, `attention` is always raised.
 *
 * Only for functions whose slots are all VALUE, STATIC, BORROW or OWN.
 */
struct async_fork {
    struct async_fork *older;
    struct async_function *function;
    async_future *task; /* set only once the runtime has taken the record off the list */
    /* The frame follows, at the next multiple of its alignment from the record's start. */
};

struct async_forks {
    struct async_fork *newest;
    unsigned attention;
};

ASYNC_API __thread struct async_forks async_stub_forks;

ASYNC_API void async_stub_fork_slowly(void);
ASYNC_API bool async_stub_join_slowly(struct async_fork *record, bool unlinked);

/* From async_replace: a function that has forks has gained a double (1) or lost it (-1). */
ASYNC_API void async_stub_count_fork_doubles(int change);

/* Call with the frame filled in. */
static inline void async_stub_fork(struct async_fork *record, struct async_function *function)
{
    record->function = function;
    record->older = __atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED);
    /* Pairs with the thief's acquiring load of `newest`. */
    __atomic_store_n(&async_stub_forks.newest, record, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__builtin_expect(__atomic_load_n(&async_stub_forks.attention, __ATOMIC_RELAXED) != 0, 0))
        async_stub_fork_slowly();
}

/* True if the caller must run the body now. Otherwise it has run, and the frame has the result. */
static inline bool async_stub_join(struct async_fork *record)
{
    if (__builtin_expect(__atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED) != record, 0))
        return async_stub_join_slowly(record, false);
    __atomic_store_n(&async_stub_forks.newest, record->older, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (__builtin_expect(__atomic_load_n(&async_stub_forks.attention, __ATOMIC_RELAXED) != 0, 0))
        return async_stub_join_slowly(record, true);
    return true;
}

#include <asyncgen/restore_macros.h>

#endif
