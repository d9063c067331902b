#!/bin/sh
# A plain call is asynchronous from another module and is not from its own, however it is built.
. tests/support/script.sh

cp "$HERE"/proxy/* .
asyncgen -o . --settings "$HERE/async.ini" service.h
cat >expected <<'END'
outside: call io, pointer io, unaware io, direct caller
inside: call caller, pointer caller, direct caller, async io
future: call io, direct caller
unproxied: direct caller, async io
END

# These use $cc and $level.
build() {
    compile $cc $level $STRICT "$@"
}
link() {
    build "$@" -pthread -L"$LIBRARY_DIR" -Wl,-rpath,"$LIBRARY_DIR" -lasyncgen
}
behaves() {
    link "$@" -o program && timeout 60 ./program >actual && diff expected actual
}

from_objects() {
    build -c main.c unaware.c service.c service.async.c &&
        behaves main.o unaware.o service.o service.async.o
}
archive() {
    rm -f libservice.a && ar rcs libservice.a "$@"
}
from_archive() {
    archive service.o service.async.o && behaves main.o unaware.o libservice.a
}
from_shared_library() {
    link -shared -fPIC -fvisibility=hidden service.c service.async.c -o libservice.so &&
        behaves main.o unaware.o "$WORK/libservice.so"
}
from_cplusplus() {
    build -xc++ -c service.c -o service++.o && behaves main.o unaware.o service++.o service.async.o
}

# The body takes the proxy's symbol, and nothing but the anchor asks for the archive's member.
forgetful() {
    printf '#include "service.h"\nvoid report(const char **where) { *where = ""; }\n' >forgetful.c
    printf '#include "service.async.h"\nint main(void) { static const char *w; report(&w); }\n' >caller.c
    archive service.async.o && link caller.c forgetful.c libservice.a -o program
}

for cc in $COMPILERS; do
    for level in -O0 -O2 "-O2 -flto"; do
        check "$cc $level: objects" from_objects
        check "$cc $level: an archive" from_archive
        check "$cc $level: a shared library" from_shared_library
        check "$cc $level: a body that forgot its .impl.h" says 1 "report" forgetful
    done
    level=-O2
    check "$cc: objects again" from_objects
    check "$cc: a module in C++" from_cplusplus
done

# The settings' text, as the compiler reads it from the generated file.
embedded_settings() {
    {
        printf '\357\273\277' && sed 's/$/\r/' "$HERE/async.ini"
        printf '# %06000d\t??= \\\n# no newline \177' 0
    } >odd.ini
    echo 'int main(void) { for (const char *const *at = async__settings; *at; at++) fputs(*at, stdout); }' >print.c
    asyncgen -o odd --settings odd.ini service.h &&
        link -std=c11 -I. -include stdio.h -include odd/service.async.c print.c service.o -o print &&
        ./print | cmp - odd.ini
}
for cc in $COMPILERS; do
    check "$cc: the settings travel byte for byte" embedded_settings
done

finish
