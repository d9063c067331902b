/* What a marked header says, free of libclang. read/ fills it in; everything else looks at it. */
#ifndef GEN_MODEL_MODEL_H
#define GEN_MODEL_MODEL_H

#include "base/memory.h"
#include "base/report.h"
#include "base/table.h"
#include "model/marker.h"
#include "model/spelling.h"

enum {
    MAX_NESTING = 64 /* of structs within structs, and of brackets in a count */
};

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_SCALAR, /* any other number, a bool, an enum or a function pointer */
    TYPE_RECORD,
    TYPE_POINTER, /* to data; also an array parameter */
    TYPE_FUTURE
};

/* Why no frame can hold a type. */
enum type_flaw {
    FLAW_NONE,
    FLAW_VA_LIST,
    FLAW_INCOMPLETE,
    FLAW_UNNAMED,
    FLAW_PROTOTYPE_SCOPE, /* a tag first declared in the parameter list */
    FLAW_STAR_BOUND,      /* an inner [*] */
    FLAW_TOO_DEEP
};

/* What a pointer points to. For rows of variable length, the rows' own elements. */
struct element {
    const char *name;
    bool is_const, is_void;
    bool is_char;      /* plain char */
    bool is_character; /* plain, signed or unsigned char */
    bool is_row;       /* the pointer's target is an array */
    bool is_sized;     /* complete, and with no flexible array member */
    bool holds_pointer;
    size_t align;
    const char *row_length; /* the product of variable-length rows' bounds; else NULL */
};

struct type {
    enum type_kind kind;
    enum type_flaw flaw;
    struct spelling spelling; /* as a value: unqualified, and an array is a pointer */
    struct spelling declared; /* as the header has it */
    size_t size, align;
    bool holds_pointer;
    bool is_size;              /* size_t or ssize_t */
    bool is_variably_modified; /* so a frame holds it as void * */
    const char *bound;         /* of an array parameter, if it states one */
    const char *writable;      /* for a pointer to const, the type without that const */
    struct element element;
};

/* A function that a marker names, as ASYNC_OWN does. */
struct handler {
    const char *name;
    bool takes_address; /* of a value that is not itself a pointer */
};

/* A parameter or a result. */
struct slot {
    const char *name;     /* as declared; "" if it has none */
    const char *variable; /* what generated code calls it; see names.h */
    struct place place;
    struct type type;
    struct marker marker; /* its own, else its type's, else MARKER_NONE */
    bool marker_is_inherited;
    struct handler retain, release;
    const char *count;  /* ASYNC_COPY's count as checked C, once it has been validated */
    bool is_sound;      /* validation found nothing wrong with it */
    bool sizes_another; /* another parameter's count or type needs its value */
};

enum trait {
    TRAIT_STATIC = 1 << 0,
    TRAIT_INLINE = 1 << 1,
    TRAIT_DEFINED = 1 << 2,
    TRAIT_VARIADIC = 1 << 3,
    TRAIT_UNPROTOTYPED = 1 << 4,
    TRAIT_ASM_LABEL = 1 << 5,
    TRAIT_PURE = 1 << 6,
    TRAIT_CONST = 1 << 7,
    TRAIT_NORETURN = 1 << 8,
    TRAIT_CONVENTION = 1 << 9 /* a calling convention that is not C's */
};

struct function {
    const char *name;   /* as spelt, which names the stubs */
    const char *symbol; /* after macros */
    struct place place; /* in the header that marks it */
    const char *executor;
    struct place executor_place;
    bool is_in_region; /* marked by ASYNC_BEGIN alone */
    bool is_fork_join; /* its executor is; set by validation */
    bool is_also_macro;
    const char *visibility; /* NULL unless the header states one */
    unsigned traits;
    struct slot result;
    struct slot *parameters;
    size_t parameter_count;
};

/* The variables of generated code. */
enum local {
    LOCAL_CALL,
    LOCAL_FRAME,
    LOCAL_RESULT,
    LOCAL_INPUT,
    LOCAL_INPUT2,
    LOCAL_DELAY,
    LOCAL_SCHEDULE,
    LOCAL_LENGTH,
    LOCAL_SLOT,
    LOCAL_KINDS
};

struct header {
    const char *path;
    bool minds_cplusplus;  /* it has its own extern "C" */
    struct list functions; /* of struct function, in order */
    struct list includes;  /* of paths: every file that was read, itself too */
    /* Every file-scope name and macro, to its struct place. Tags are keyed "struct NAME". */
    struct table names;
    const char *locals[LOCAL_KINDS];
};

enum carry {
    CARRY_UNKNOWN, /* it needs a marker and has none */
    CARRY_VALUE,
    CARRY_STRING,
    CARRY_COPY,
    CARRY_BORROW,
    CARRY_STATIC,
    CARRY_OWN,
    CARRY_SHARED,
    CARRY_FUTURE /* a parameter is owned; a result is adopted */
};

enum carry slot_carry(const struct function *function, const struct slot *slot);
/* The parameter after `slot`, if `slot` is a const char * and that looks like its length. */
const struct slot *slot_apparent_length(const struct function *function, const struct slot *slot);
/* "parameter 'to'", "parameter 2" or "the result". */
const char *slot_title(const struct function *function, const struct slot *slot);
/* The parameters, then the result at `parameter_count`. */
struct slot *function_slot(struct function *function, size_t index);

/* Whether a plain call from another module can be asynchronous. */
bool function_is_proxied(const struct function *function);

/* The path after its last slash. */
const char *base_name(const char *path);
/* "mail" for "src/mail.h": what the outputs' names start with. */
const char *header_stem(const char *path);

#endif
