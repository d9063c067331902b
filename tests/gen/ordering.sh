#!/bin/sh
# What the runtime is told of keys and priorities, read through the module's list of functions.
. tests/support/script.sh

cp "$HERE/headers/ordered.h" .
asyncgen -o . --settings "$HERE/async.ini" ordered.h

# It stands in for the runtime, and never calls a body.
cat >print.c <<'END'
#include <asyncgen/stub.h>
#include <stdio.h>

void async_stub_register(struct async_module *module)
{
    static const char *const roles[] = {
        [ASYNC_ROLE_NONE] = "-",           [ASYNC_ROLE_STRING_KEY] = "text",
        [ASYNC_ROLE_NUMBER_KEY] = "key",   [ASYNC_ROLE_POINTER_KEY] = "address",
        [ASYNC_ROLE_PRIORITY] = "priority"};
    for (struct async_function *const *function = module->functions; *function; function++) {
        printf("%s", (*function)->name);
        for (size_t i = 0; i < (*function)->parameter_count; i++) {
            const struct async_slot *slot = &(*function)->parameters[i];
            printf(" %s%s", roles[slot->role], slot->is_signed ? ":signed" : "");
        }
        puts((*function)->module == module ? "" : " of another module");
    }
}

int main(void) { return 0; }
END
cat >expected <<'END'
text_beside_size text -
text_before_end text -
text_beside_numbers - key priority:signed
static_text text
owned_text text
writable_text text
unsigned_text text
bounded_text text
object address
memory address
octets address
narrow key:signed priority
broad priority:signed key
flag_and_enum key priority:signed
letter key:signed
own_count key -
by_typedef key:signed priority:signed
redeclared key:signed
keyed_fork key:signed
urgent_fork priority:signed
END

# described COMPILER FLAGS...
described() {
    compile "$@" $STRICT -no-pie -Wl,--unresolved-symbols=ignore-all print.c ordered.async.c -o print &&
        ./print
}
as_expected() {
    described "$1" -fsigned-char | diff expected -
}
# forking COMPILER STATEMENTS
forking() {
    printf '#include "ordered.async.h"\nvoid use(void) { %s; }\n' "$2" >use.c
    compile "$1" -fsyntax-only use.c
}
for cc in $COMPILERS; do
    check "$cc: each role and sign" as_expected $cc
    check "$cc: a key forbids a fork" says 1 "no keyed_fork_fork: a fork would not wait its turn" \
        forking $cc 'struct keyed_fork_frame frame; keyed_fork_fork(&frame, 1)'
    check "$cc: and a join" says 1 "no keyed_fork_join: a fork would not wait its turn" \
        forking $cc 'struct keyed_fork_frame frame; keyed_fork_join(&frame)'
    check "$cc: a priority does not" \
        forking $cc 'struct urgent_fork_frame frame; urgent_fork_fork(&frame, 1); urgent_fork_join(&frame)'
done

unsigned_letter() {
    described cc -funsigned-char | grep -x 'letter key'
}
check "the compiler decides the sign of char" unsigned_letter

printf '#include <asyncgen/async.h>\nASYNC int keep(ASYNC_KEY const char *name);\n' >foreign.h
check "foreign code may still keep a key's copy" says 1 "may keep the pointer" \
    asyncgen list --stubs-only foreign.h

finish
