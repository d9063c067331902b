#!/bin/sh
# Compares the generator's output with golden/expected, or with --update replaces that, and compiles
# it and the stubs of headers/*.h with every compiler, language and standard.
. tests/support/script.sh

# generate FOLDER
generate() {
    asyncgen -o "$1" --settings "$HERE/async.ini" "$HERE/golden/mail.h" &&
        asyncgen -o "$1" --stubs-only "$HERE/golden/library.h" &&
        asyncgen -o "$1" --settings "$HERE/durable.ini" "$HERE/golden/orders.h" &&
        (cd "$HERE/golden" && asyncgen list mail.h library.h) >"$1/list.txt"
}

if [ "${1-}" = --update ]; then
    generate expected && rm -rf "$HERE/golden/expected" && cp -R expected "$HERE/golden/"
    exit
fi

check "generating the golden files" generate out
check "they are unchanged (see make update-golden)" diff -ru "$HERE/golden/expected" out
check "generating every shape" asyncgen -o shapes --settings "$HERE/async.ini" "$HERE"/headers/*.h

deterministic() {
    cp -R "$HERE/headers" elsewhere && cd elsewhere &&
        asyncgen -o again/deeper --settings "$HERE/async.ini" ./*.h &&
        diff -r ../shapes again/deeper
}
check "the output depends on no path" deterministic

includes="-Ishapes -Igolden -Iheaders -Igolden/expected"
ln -s "$HERE/golden" "$HERE/headers" .
for cc in $COMPILERS; do
    for mode in "-std=c11 -O1 -S" "-std=gnu17 -fsyntax-only" "-std=c2x -fsyntax-only"; do
        check "$cc $mode" compile $cc $mode $STRICT_C $includes golden/expected/*.c shapes/*.c
    done
    for kind in async impl; do
        for name in mail other shapes globals c_only; do
            printf '#include "%s.%s.h"\n' $name $kind $name $kind >$name.$kind.user.c
        done
    done
    check "$cc: each header stands alone" compile $cc -std=c11 $STRICT_C $includes -fsyntax-only ./*.user.c
    rm c_only.*.user.c
    for standard in c++11 c++20; do
        check "$cc -std=$standard" compile $cc -xc++ -std=$standard $STRICT $includes -fsyntax-only \
            shapes.async.user.c globals.impl.user.c mail.impl.user.c
    done
done

another_runtime() {
    mkdir -p future/asyncgen &&
        sed 's/^#define ASYNC_STUB_ABI .*/#define ASYNC_STUB_ABI 9999/' \
            runtime-include/asyncgen/stub.h >future/asyncgen/stub.h &&
        compile cc -Ifuture $includes -fsyntax-only golden/expected/mail.async.c
}
check "the runtime's version is checked" says 1 "generate it again" another_runtime

finish
