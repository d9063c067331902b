m4_dnl The functions that carry one parameter or result. function.c defines the fields.

m4_define(`HANDLER', `TO_ASYNC_C`'static void NAME`'__`'ROLE`'_`'VARIABLE`'(void *FRAME)
{
    SLOT_DECLARATION = FRAME;
    IF_POINTER(`if (*SLOT)
        ')HANDLING;
}

')

m4_define(`COUNTER', `TO_ASYNC_C`'static bool NAME`'__count_`'VARIABLE`'(const void *FRAME, size_t *LENGTH)
{
    IF_READS_FRAME(`const struct NAME`'__call *CALL = FRAME;', `(void)FRAME;')
    return !__builtin_add_overflow(COUNT, 0, LENGTH);
}

')

m4_define(`COUNT_ARITHMETIC', `
/* Counts are worked out so that an overflow, or a negative factor, spoils the result. */
#define ASYNC__SPOILT (-__LONG_LONG_MAX__ - 1)
#define ASYNC__CHECKED(operation, a, b)                                               \
    __extension__({                                                                   \
        long long async__n;                                                           \
        __builtin_##operation##_overflow(a, b, &async__n) ? ASYNC__SPOILT : async__n; \
    })
#define ASYNC__TERM(term) ASYNC__CHECKED(add, +(term), 0)
#define ASYNC__OPERATION(name, is_defined, value)                                              \
    __attribute__((unused)) static long long name(long long async__a, long long async__b)      \
    {                                                                                          \
        if (async__a == ASYNC__SPOILT || async__b == ASYNC__SPOILT || !(is_defined))           \
            return ASYNC__SPOILT;                                                              \
        return value;                                                                          \
    }
#define ASYNC__UNSIGNED (async__a >= 0 && async__b >= 0)
ASYNC__OPERATION(async__add, true, ASYNC__CHECKED(add, async__a, async__b))
ASYNC__OPERATION(async__subtract, true, ASYNC__CHECKED(sub, async__a, async__b))
ASYNC__OPERATION(async__multiply, ASYNC__UNSIGNED, ASYNC__CHECKED(mul, async__a, async__b))
ASYNC__OPERATION(async__divide, ASYNC__UNSIGNED && async__b, async__a / async__b)
ASYNC__OPERATION(async__remainder, ASYNC__UNSIGNED && async__b, async__a % async__b)
ASYNC__OPERATION(async__shift_left, ASYNC__UNSIGNED && async__b < 63,
                 ASYNC__CHECKED(mul, async__a, 1LL << async__b))
ASYNC__OPERATION(async__shift_right, ASYNC__UNSIGNED && async__b < 63, async__a >> async__b)
')
