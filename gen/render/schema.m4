m4_dnl What durable functions store: a schema for each type, and a signature for each function.

m4_dnl A member that was added where there was padding changes no size and no offset. But it does
m4_dnl leave an initializer one value short, and the compiler can be told to refuse that.
m4_dnl Likewise, a new enumerator leaves a switch one case short.
m4_define(`SCHEMAS', `HEADER(has_schemas, `
/* Durable functions store these types member by member, so none may gain or change a member. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
#pragma GCC diagnostic error "-Wswitch"
#pragma GCC diagnostic ignored "-Wswitch-default"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Woverflow"
HEADER(hidden_macros, `#pragma push_macro("MACRO(name)")
#undef MACRO(name)
')HEADER(schemas, `
SCHEMA_DEFINITION')
HEADER(hidden_macros, `#pragma pop_macro("MACRO(name)")
')#pragma GCC diagnostic pop
')')

m4_define(`SCHEMA_DEFINITION', `SCHEMA(is_nameless, `typedef SCHEMA(meaning) SCHEMA(type);
')SCHEMA(is_typedef, `ASYNC_STUB_ASSUME(SCHEMA(title), ASYNC_STUB_SORT_OF(SCHEMA(type)) == ASYNC_SORT_`'SCHEMA(sort));
')SCHEMA(is_enum, `ENUMERATORS')SCHEMA(is_struct, `STRUCT_ASSUMPTION`'SCHEMA(has_fields, `MEMBERS')')m4_dnl
static const struct async_schema async__schema_`'SCHEMA(label) = {
    ASYNC_STUB_SCHEMA(ASYNC_SORT_`'SCHEMA(sort), SCHEMA(type)),
SCHEMA(has_sign, `    ASYNC_STUB_SIGN(SCHEMA(type)),
')SCHEMA(has_element, `    .element = &async__schema_`'SCHEMA(element),
    .count = SCHEMA(count),
')SCHEMA(is_enum, `    .enumerators = async__enumerators_`'SCHEMA(label),
    .count = SCHEMA(count),
')SCHEMA(is_struct, `SCHEMA(has_fields, `    .members = async__members_`'SCHEMA(label),
    .count = SCHEMA(count),
')')};
')

m4_dnl A missing case is reported at the switch. At the cases themselves the warning is off, since clang
m4_dnl says that a mask such as ALL = ~0 is not in a flag_enum that declares it.
m4_define(`ENUMERATORS', `static const struct async_enumerator async__enumerators_`'SCHEMA(label)[] = {
SCHEMA(enumerators, `    {ENUMERATOR(name), (uint64_t)ENUMERATOR(constant)},
')};
SCHEMA(has_cases, `__attribute__((__unused__)) static void async__cases_`'SCHEMA(label)(SCHEMA(type) async_value)
{
    switch (async_value) { /* If an enumerator is missing, run asyncgen again. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wswitch"
SCHEMA(cases, `    case ENUMERATOR(constant):
')        break;
#pragma GCC diagnostic pop
    }
}
')')

m4_define(`IN_STRUCT', `ASYNC_STUB_MEMBER(SCHEMA(type), FIELD(member))')
m4_define(`STRUCT_ASSUMPTION', `ASYNC_STUB_ASSUME(SCHEMA(title),
SCHEMA(fields, `    FIELD(is_bit_field, `ASYNC_STUB_BITS_FIT', `ASYNC_STUB_HAS_TYPE')(IN_STRUCT, FIELD(type)) &&
')    sizeof(SCHEMA(type))SCHEMA(fields, `FIELD(is_bit_field, , ` - sizeof(FIELD(type))')') <= SCHEMA(most_spare_bytes));
ASYNC_STUB_FILL(SCHEMA(type), SCHEMA(initializer)); /* If a member is missing, run asyncgen again. */
')

m4_define(`MEMBERS', `SCHEMA(fields, `FIELD(is_bit_field, `BIT_FIELD_FUNCTIONS')DEFAULT_DECLARATION')m4_dnl
static const struct async_member async__members_`'SCHEMA(label)[] = {
SCHEMA(fields, `    {.name = FIELD(name), .schema = &async__schema_`'FIELD(schema),
        FIELD(is_bit_field, `.get = async__get_`'FIELD(label), .set = async__set_`'FIELD(label)',
    `.offset = offsetof(SCHEMA(type), FIELD(member))')FALLBACK},
')};
')

m4_define(`BIT_FIELD_FUNCTIONS', `static uint64_t async__get_`'FIELD(label)(const void *async_record)
{
    return (uint64_t)((const SCHEMA(type) *)async_record)->FIELD(member);
}
static void async__set_`'FIELD(label)(void *async_record, uint64_t async_value)
{
    ((SCHEMA(type) *)async_record)->FIELD(member) = (FIELD(type))async_value;
}
')

m4_dnl A default is defined last in the file, where the macros of the header are in force again.
m4_define(`DEFAULT_OBJECT', `static const __typeof__(DEFAULT(type)) async__default_`'DEFAULT(label)')
m4_define(`DEFAULT_DECLARATION', `FIELD(default, `DEFAULT_OBJECT;
')')
m4_define(`FALLBACK', `FIELD(default, `,
        .fallback = &async__default_`'DEFAULT(label)')')
m4_define(`DEFAULT_DEFINITIONS', `HEADER(has_defaults, `
/* A default may leave members out, as any initializer may. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
HEADER(defaults, `DEFAULT_OBJECT = DEFAULT(value);
')')')

m4_define(`STORED_SCHEMA', `FIELD(is_pointer, `&STUB`'__schema_`'FIELD(member)', `&async__schema_`'FIELD(schema)')')
m4_define(`STORED_MEMBER', `ASYNC_STUB_MEMBER(struct STUB`'__call, FIELD(member))')

m4_define(`SIGNATURE', `FN(stored, `FIELD(is_typed, `ASYNC_STUB_ASSUME("FN(name)", ASYNC_STUB_HAS_TYPE(m4_dnl
FIELD(is_future, `(*STORED_MEMBER)(0)', `FIELD(is_pointer, `*')STORED_MEMBER'), FIELD(type)));
')')FN(stored, `DEFAULT_DECLARATION`'FIELD(is_pointer, `POINTER_SCHEMA')')m4_dnl
FN(has_parameters, `static const struct async_member STUB`'__members[] = {
FN(stored_arguments, `    {.name = FIELD(name), .schema = STORED_SCHEMA,
        .offset = offsetof(struct STUB`'__call, FIELD(member))FALLBACK},
')};
')static const struct async_schema STUB`'__arguments = {
    ASYNC_STUB_SCHEMA(ASYNC_SORT_STRUCT, struct STUB`'__call),
FN(has_parameters, `    .members = STUB`'__members,
    .count = FN(parameter_count),
')};
static const struct async_signature STUB`'__signature = {
    .arguments = &STUB`'__arguments,
FN(stored_result, `    .result = STORED_SCHEMA,
')    .has_body = HEADER(submit_only, `false', `true'),
};

')

m4_define(`POINTER_SCHEMA', `static const struct async_schema STUB`'__schema_`'FIELD(member) = {
    ASYNC_STUB_SCHEMA(ASYNC_SORT_POINTER, void *),
    .element = &async__schema_`'FIELD(schema),
FIELD(has_count, `    .count_in = STUB`'__count_`'FIELD(member),
')};
')

m4_dnl What async_find_call calls.
m4_define(`FIND_PROTOTYPE', `FN(future) STUB`'__find(const char *async_id)')
m4_define(`FIND_DEFINITION', `
FIND_PROTOTYPE
{
    return (FN(future))async_stub_find(&STUB`'__function, async_id);
}
')
