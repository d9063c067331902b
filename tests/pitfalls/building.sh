#!/bin/sh
# What the generator, the compiler, the linker and `check` say of Spring's known failures.
. tests/support/script.sh
cp "$ROOT"/tests/pitfalls/orders.[ch] .

# header NAME DECLARATION
header() {
    printf '#include <asyncgen/async.h>\n%s\n' "$2" >"$1"
}

# finds TAG SOURCE TEXT: on the line that holds TEXT.
finds() {
    line=$(grep -nF -- "$3" "$2" | cut -d: -f1)
    asyncgen check "$2" -- -I. -Iout 2>&1 | grep "^$2:$line:[0-9]*: warning: .*\[$1\]$"
}

link() {
    compile cc -pthread -I. -Iout "$@" "$LIBRARY_DIR/libasyncgen.a" $INIH_LIBS -o program
}

cat >main.c <<'END'
#include "orders.h"
int main(void) { ship(); return last_receipt().ran_on_worker ? 0 : 3; }
END
sed 's/orders.impl.h/orders.h/; s/ship_fire()//' orders.c >forgetful.c

check "not scanned: it builds" link main.c forgetful.c
check "not scanned: it runs on the caller" says 3 "" timeout 30 ./program
check "not scanned: check says so" says 1 "[not-generated]" asyncgen check --werror main.c forgetful.c
check "the stubs are generated" asyncgen -o out orders.h
check "not enabled: there is nothing to enable" link main.c orders.c out/orders.async.c
check "not enabled: it runs on a worker" timeout 30 ./program
check "no .impl.h: it does not link" says 1 "multiple definition" link main.c forgetful.c out/orders.async.c
check "no .impl.h: check says so" finds missing-impl forgetful.c "void ship(void)"

check "self-call" finds self-call orders.c "    ship();"
sed /ALLOW_SELF_CALLS/d orders.c >warned.c
printf '#include "orders.impl.h"\nint total(int a, int b) { return a ? total(a - 1, b) : b; }\n' >again.c
printf '#include "orders.impl.h"\nint all(void) { ship_fire(); ship_direct(); return total_direct(1, 2); }\n' >meant.c
is_silent() {
    [ -z "$("$@" 2>&1)" ]
}
for cc in $COMPILERS; do
    for mode in -O0 -O2 "-O2 -flto"; do
        strictly="compile $cc $mode $STRICT -I. -Iout -c"
        check "self-call: $cc $mode warns, but does not fail" \
            says 0 "use ship_fire or ship_async to submit it" $strictly warned.c
        check "self-call: $cc $mode, with a result" says 0 "a plain call to total" $strictly again.c
        check "self-call: $cc $mode, the cures" is_silent $strictly meant.c
    done
    check "self-call: $cc, on purpose" is_silent $strictly orders.c
done
check "an instance made by hand" finds self-address orders.c ".ship = ship"

header hidden.h 'ASYNC static void hidden(void);'
check "static: the generator refuses it" says 1 "hidden.h:2:19: error: " asyncgen -o refused hidden.h
header private.c 'ASYNC static void hidden(void) {}'
check "non-public: check says so" finds marked-in-source private.c hidden

printf '#include "orders.async.h"\nint sum(void) { return total(6, 7); }\n' >sum.c
check "return type: the compiler warns" says 0 "use total_async" compile cc -I. -Iout -c sum.c
check "return type: check says so" finds no-proxy sum.c total

header lost.h 'ASYNC_ON("nowhere") void lost(void);'
check "an unknown executor is a build error" says 1 "nowhere" asyncgen -o refused lost.h
header shared.h 'struct connection; ASYNC void commit(struct connection *connection);'
check "a transaction's handle needs a marker" says 1 "ASYNC_BORROW" asyncgen -o refused shared.h
finish
