m4_dnl How one parameter or result travels: its struct async_slot, and the functions that it names.
m4_dnl Those functions come last in the file, where the macros of the header are in force again.

m4_define(`COUNT_NAME', `STUB`'__count_`'SLOT(variable)')
m4_define(`HOOK_NAME', `STUB`'__`'HOOK(role)_`'SLOT(variable)')
m4_define(`COUNT_PROTOTYPE', `static bool COUNT_NAME`'(const void *async_frame, size_t *async_count)')
m4_define(`HOOK_PROTOTYPE', `static HOOK(clones, `bool', `void') HOOK_NAME`'(void *async_address)')

m4_define(`SLOT_PROTOTYPES', `SLOT(has_count, `COUNT_PROTOTYPE;

')SLOT(hooks, `HOOK_PROTOTYPE;
')SLOT(has_hooks, `
')')

m4_dnl The runtime reads a key or a priority itself, so a typedef must not change what sort it is.
m4_define(`IN_FRAME', `ASYNC_STUB_MEMBER(struct STUB`'__call, SLOT(variable))')
m4_define(`ROLE_ASSUMPTION', `SLOT(has_role, `ASYNC_STUB_ASSUME("the SLOT(role_title) of FN(name)",
    SLOT(is_integral, `ASYNC_STUB_IS_INTEGER(IN_FRAME) &&
    sizeof IN_FRAME <= 8', `SLOT(points_to_char, , `ASYNC_STUB_IS_POINTER(IN_FRAME) &&
    !')ASYNC_STUB_POINTS_TO_CHAR(IN_FRAME)'));

')')

m4_define(`SLOT_ENTRY', `{SLOT(is_adopted, `ASYNC_STUB_FUTURE_SLOT', `ASYNC_STUB_SLOT')(struct STUB`'__call, m4_dnl
SLOT(variable)), .carry = ASYNC_CARRY_`'SLOT(carry)SLOT(is_future_argument, `, .is_future = true')m4_dnl
SLOT(has_role, `,
        .role = ASYNC_ROLE_`'SLOT(role)SLOT(is_integral, `,
        .is_signed = ASYNC_STUB_IS_SIGNED(struct STUB`'__call, SLOT(variable))')')m4_dnl
SLOT(has_count, `,
        .element_size = SLOT(counts_bytes, `1', `sizeof(SLOT(element))'),
        .element_align = _Alignof(SLOT(has_sized_element, `SLOT(element)', `max_align_t')),
        .count = COUNT_NAME')m4_dnl
SLOT(hooks, `,
        .HOOK(role) = HOOK_NAME')}')

m4_define(`SLOT_FUNCTIONS', `SLOT(has_count, `
COUNT_PROTOTYPE
{
    SLOT(count_reads_frame, `const struct STUB`'__call *async_call = async_frame;', `(void)async_frame;')
    return async_stub_count(SLOT(count), async_count);
}
')SLOT(hooks, `
HOOK_PROTOTYPE
{
    SLOT(value_pointer) = async_address;
HOOK(clones, `CLONE_STATEMENTS', `    SLOT(is_pointer, `if (*async_value)
        ')HOOK(call);
')}
')')

m4_define(`CLONE_STATEMENTS', `SLOT(is_pointer, `    if (!*async_value)
        return true;
    *async_value = HOOK(call);
    return *async_value != NULL;
', `    SLOT(copy_variable) = HOOK(call);
    __builtin_memcpy(async_address, &async_copy, sizeof async_copy);
    return true;
')')
