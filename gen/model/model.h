/* What a marked header says, free of libclang. read/ and validate/ fill it in. */
#ifndef GEN_MODEL_MODEL_H
#define GEN_MODEL_MODEL_H

#include "base/memory.h"
#include "base/report.h"
#include "base/table.h"
#include "model/layout.h"
#include "model/marker.h"
#include "model/shape.h"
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
    FLAW_TOO_DEEP,
    FLAW_ATTRIBUTE /* in a result's type, where a declaration would give it to the function */
};

/* What a pointer points to. For rows of variable length, the rows' own elements. */
struct element {
    const char *name;
    bool is_const, is_void;
    bool is_char;      /* plain char */
    bool is_character; /* plain, signed or unsigned char */
    bool is_row;       /* the pointer's target is an array */
    bool is_record, is_integer;
    bool is_size;           /* an integer whose typedef is for sizes */
    bool is_socket_address; /* struct sockaddr, which stands for larger structs */
    bool is_family_address; /* one of those, such as struct sockaddr_in or sockaddr_storage */
    bool is_open_ended;     /* a struct that ends in data[], data[0] or data[1] */
    bool holds_pointer;
    bool holds_text; /* it is, holds or leads to a pointer that could point into a string */
    size_t size;     /* 0 for void, and for a type that is incomplete or has no name */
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
    bool holds_text;           /* as in struct element */
    bool is_integral;          /* an integer, an enum or a bool */
    bool is_array;             /* a parameter that is declared as one, perhaps by a typedef */
    bool is_size;              /* an integer whose typedef is for sizes, as size_t is */
    bool is_byte_count;        /* socklen_t */
    bool is_variably_modified; /* it involves a VLA, so a frame holds it as void * */
    const char *bound;         /* of an array parameter, if it states one */
    const char *writable;      /* for a pointer to const, the type without that const */
    struct element element;
};

/* A function that a marker names, as ASYNC_OWN does. */
struct handler {
    const char *name;   /* NULL if the slot has none in this role */
    bool takes_address; /* of a value that is not itself a pointer */
};

enum carry {
    CARRY_UNKNOWN, /* it needs a marker and has none */
    CARRY_VALUE,
    CARRY_STRING,
    CARRY_COPY, /* elements or bytes */
    CARRY_BORROW,
    CARRY_STATIC,
    CARRY_OWN,
    CARRY_SHARED,
    CARRY_CLONE,
    CARRY_FUTURE /* a parameter is owned; a result is adopted */
};

/* What a parameter says about the order of calls. */
enum ordering {
    ORDERING_NONE,
    ORDERING_STRING_KEY,
    ORDERING_NUMBER_KEY,
    ORDERING_POINTER_KEY,
    ORDERING_PRIORITY
};

/* How a durable function stores a parameter or its result. */
enum storage {
    STORAGE_NONE, /* void, or a future of void */
    STORAGE_VALUE,
    STORAGE_STRING,
    STORAGE_POINTER /* to elements, or to one struct */
};

/* A parameter or a result. */
struct slot {
    const char *name;     /* as declared; "" if it has none */
    const char *variable; /* what generated code calls it; see names.h */
    struct place place;
    struct type type;
    struct marker marker; /* its own, else its type's, else MARKER_NONE */
    bool marker_is_inherited;
    const char *disputed_name; /* a parameter in its count that the declarations name differently */
    struct handler handlers[ROLES];
    struct marker ordering_marker; /* ASYNC_KEY, ASYNC_PRIORITY or MARKER_NONE */
    enum ordering ordering;        /* set by validation */
    enum carry carry;              /* set by validation */
    const char *count;             /* its marker's count as checked C, once it has been validated */
    bool is_sound;                 /* validation found nothing wrong with it */
    bool sizes_another;            /* another parameter's count or type needs its value */
    bool is_member;                /* it stands for a member of a struct; see shape.h */
    const char *other_name;        /* what another declaration calls the parameter, or NULL */
    struct marker fallback;        /* its ASYNC_DEFAULT, or MARKER_NONE */
    struct shape *shape;  /* of its value, its elements or its future's value; NULL for void */
    enum storage storage; /* set by validation, if the function is durable */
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
    const char *name;      /* as spelt */
    const char *symbol;    /* after macros */
    const char *stub_name; /* what programs put before "_async": ASYNC_AS's name, or `name` */
    const char *link_name; /* what the stubs' symbols begin with, which depends on `symbol` */
    struct marker renamed; /* its ASYNC_AS, or MARKER_NONE */
    struct place place;    /* in the header that marks it */
    const char *executor;
    struct place executor_place;
    bool is_in_region;      /* marked by ASYNC_BEGIN alone */
    bool is_fork_join;      /* its executor has that type; set by validation */
    bool is_durable;        /* likewise */
    bool has_proxy;         /* set by validation */
    bool is_accepted;       /* set by validation */
    bool is_also_macro;     /* the header has a macro with the name of its symbol */
    bool is_from_system;    /* a system header declared it first */
    const char *visibility; /* NULL unless the header states one */
    unsigned traits;
    const char *type_attributes; /* those that are part of its type, or "" */
    const char *unshareable; /* an attribute that a proxy and a body cannot both have, or NULL */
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
    LOCAL_KINDS
};

struct header {
    const char *path;
    size_t pointer_size;   /* on the target */
    bool minds_cplusplus;  /* it has its own extern "C" */
    struct list functions; /* of struct function, in order */
    struct list layouts;   /* of struct layout, each after its outer one */
    struct list includes;  /* of paths: every file that was read, itself too */
    /* Every file-scope name and macro, to its struct place. Tags are keyed "struct NAME". */
    struct table names;
    const char *locals[LOCAL_KINDS];
};

/* Whether it points to plain char, and not to rows of them. */
bool points_to_char(const struct type *type);

/* "parameter 'to'", "parameter 2" or "the result". */
const char *slot_title(const struct function *function, const struct slot *slot);
/* The parameters, then the result at `parameter_count`. */
struct slot *function_slot(struct function *function, size_t index);

/* Its first ASYNC_BORROW parameter; NULL if it has none. */
const struct slot *function_borrowed(const struct function *function);
/* Its ASYNC_KEY parameter; NULL if it has none. */
const struct slot *function_key(const struct function *function);
/* Whether its body takes over an argument: an ASYNC_OWN one, or a future with no marker. */
bool function_owns_argument(const struct function *function);
/* Whether a plain call from another module can be asynchronous. */
bool function_is_proxied(const struct function *function);

#endif
