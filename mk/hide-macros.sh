#!/bin/sh
# Writes hide_macros.h and restore_macros.h into the folder $1, from the names that the other public
# headers give to parameters, members and variables. Run it from the top of the tree.
set -eu
export LC_ALL=C

# The variables and members of generated code.
generated='call delay fork frame input input2 result schedule'

declared() {
    clang -Iinclude -fsyntax-only -Xclang -ast-dump -fno-color-diagnostics include/asyncgen/stub.h |
        sed -n '/include\/asyncgen\/base\.h:/,$p' |
        sed -nE "s/^[^A-Z]*(ParmVar|Field|Var)Decl [^']* ([a-z][a-z0-9_]*) '.*/\2/p"
}
# `type` and `value` are also members of the C++ templates.
names=$({ declared && printf '%s\n' $generated type value; } | grep -vxE 'async_.*|std(in|out|err)' | sort -u)

{
    cat <<'END'
/*
 * A program may have a macro named like one of our parameters or members, such as `count`. Each
 * header sets those macros aside with this file, after its own #includes, and brings them back with
 * restore_macros.h. Programs include neither. `make update-hidden-macros` writes both.
 */
END
    for name in $names; do
        printf '#pragma push_macro("%s")\n#undef %s\n' "$name" "$name"
    done
} >"$1/hide_macros.h.new"
{
    echo '/* Undoes hide_macros.h. */'
    printf '#pragma pop_macro("%s")\n' $names
} >"$1/restore_macros.h"
mv "$1/hide_macros.h.new" "$1/hide_macros.h"
