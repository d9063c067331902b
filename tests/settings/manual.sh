#!/bin/sh
# The manual and the man page name every key in the reader's table.
passed=0 failed=0
keys=$(sed -n -e 's/^ *{"\([a-z-]*\)", FIELD_.*/\1/p' \
    -e 's/^ *\[POLICY_[A-Z_]*\] = "\([a-z-]*\)".*/\1/p' runtime/settings/keys.c)
for key in $keys; do
    if grep -q "^| \`$key\` |" docs/settings.md &&
        sed -n 's/\\-/-/g; /^\.BR /p' man/asyncgen.5 | grep -qE " $key( |\$)"; then
        passed=$((passed + 1))
    else
        echo "$key is missing from docs/settings.md or man/asyncgen.5"
        failed=$((failed + 1))
    fi
done
echo "manual.sh: $passed passed, $failed failed"
[ "$passed" -gt 0 ] && [ "$failed" = 0 ]
