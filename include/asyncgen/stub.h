/*
 * What generated code calls. Programs do not use this header.
 *
 * A stub fills a frame on its stack and passes it with the function's description. The runtime
 * copies the frame into a task, and carries each argument as the description says.
 */
#ifndef ASYNCGEN_STUB_H
#define ASYNCGEN_STUB_H

#include <asyncgen/async.h>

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
    const char *settings_name;   /* for messages; NULL if there were no settings */
    const char *const *settings; /* the text in pieces, ending with NULL */
    struct async_module *next;   /* the runtime's */
    bool registered;             /* the runtime's */
};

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
                    /* ARRAY. `count` returns false if the count is negative or overflows. */
    size_t element_size, element_align;
    bool (*count)(const void *frame, size_t *count);
    /* These take the slot's address, and pass over a NULL pointer. */
    void (*retain)(void *slot);  /* SHARED */
    void (*release)(void *slot); /* SHARED, and OWN's destroy */
};

/* One marked function. It is static and not const: the runtime keeps its binding here. */
struct async_function {
    const char *name;
    const char *executor;
    struct async_module *module;
    void (*run)(void *frame); /* calls the body and stores its result */
    size_t frame_size, frame_align;
    struct async_slot result; /* always at offset 0 */
    const struct async_slot *parameters;
    size_t parameter_count;
    struct {
        async_executor *executor;
        struct async_function *next;
        void *timing;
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

/* The handle of a future whose value fits a parameter of type T; else `message` at compile time. */
#define ASYNC_STUB_INPUT(future, T, message) ASYNC__WITH_NAME(ASYNC__STUB_INPUT, future, T, message)
#define ASYNC__STUB_INPUT(v, future, T, message)                   \
    __extension__({                                                \
        ASYNC__BIND(v, future);                                    \
        ASYNC__ASSERT(ASYNC__FITS(v##_t, __typeof__(T)), message); \
        (async_future *)v;                                         \
    })
/* The handle of a future of any type. */
#define ASYNC_STUB_ANY_INPUT(future) ASYNC__HANDLE(future)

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

#endif
