#!/bin/sh
# No flag that gcc lists is fatal, prints or writes a file. GCC names the compiler to ask.
. tests/support/script.sh
gcc=${GCC:-gcc}
mkdir empty
echo 'int value;' >source.c

# gcc's help lacks the driver's flags and the values of -march. Long spellings repeat the short ones.
# A flag gets the value 1, so those that need a name or a path there are left out.
{
    for class in common optimizers target c undocumented; do
        $gcc --help=$class | awk '/^  -/ { print $1 }'
    done
    $gcc --completion=- | grep -v '^--'
    $gcc --completion=-march=
} | sed 's/[<[].*//; s/=$/=1/' | sort -u |
    grep -v '^--\(sysroot\|define-macro\|undefine-macro\|imacros\|include\)=' >flags
check "gcc lists its flags" test "$(wc -l <flags)" -gt 2000

# A database, so that one process tries them all. A flag and its opposite go to different commands.
awk -v folder="$WORK/empty" '
    { command[NR % 600] = command[NR % 600] sprintf("\"%s\", \"NAME\", ", $0) }
    END {
        for (i = 0; i < 600; i++)
            printf "%s{\"directory\": \"%s\", \"file\": \"../source.c\", \"arguments\": [\"cc\", %s\"-c\"]}\n",
                i ? "," : "[", folder, command[i]
        print "]"
    }' flags >compile_commands.json

is_harmless() {
    : >empty/NAME
    timeout 600 "$ASYNCGEN" check compile_commands.json >said 2>&1
    status=$?
    ! grep -v '^asyncgen: warning: .* is ignored, because\|^asyncgen: note: ' said &&
        [ $status = 0 ] && [ "$(ls -A empty)" = NAME ]
}
check "each is used or ignored" is_harmless
finish
