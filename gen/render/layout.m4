m4_dnl Assertions that the types which are copied byte by byte still hold no pointer.

m4_define(`ASSUMPTIONS', `HEADER(has_layouts, `
/* These types are copied as they are, so none may gain a pointer. The samples are never defined. */
HEADER(layouts, `extern __typeof__(LAYOUT(outer, `ELEMENT', , `LAYOUT(type)')) async__sample`'LAYOUT(number);
')HEADER(layouts, `ASYNC_STUB_ASSUME(LAYOUT(title),
    LAYOUT(members, `MEMBER_CONDITION', ` &&
    ', `true')LAYOUT(is_record, ` &&
    sizeof async__sample`'LAYOUT(number)LAYOUT(members, `MEMBER(is_counted, `
        - sizeof(__typeof__(SAMPLE))')') < LAYOUT(room_for_pointer)'));
')')')

m4_dnl The current member of its sample, and the first element of that.
m4_define(`SAMPLE', `async__sample`'MEMBER(owner)MEMBER(is_whole, , `.MEMBER(name)')')
m4_define(`ELEMENT', `SAMPLE`'MEMBER(levels, `[0]')')

m4_define(`MEMBER_CONDITION', `MEMBER(levels, `ASYNC_STUB_IS_ARRAY(SAMPLE`'LEVEL(outer_levels, `[0]')) && ')m4_dnl
m4_ifelse(MEMBER(kind), `number', `ASYNC_STUB_IS_NUMBER(ELEMENT)',
    MEMBER(kind), `callback', `ASYNC_STUB_IS_CALLBACK(ELEMENT)',
    MEMBER(kind), `record', `ASYNC_STUB_HAS_TYPE(ELEMENT, __typeof__(async__sample`'MEMBER(layout)))',
    `ASYNC_STUB_HAS_TYPE(ELEMENT, MEMBER(type))')')
