#!/bin/sh
# Checks each folder of cases/ as one program. A comment `/* COLUMN TAG */` expects a finding on its
# line, and there must be no others.
. tests/support/script.sh
cp -R "$ROOT/tests/check/project" "$ROOT/tests/check/cases" .
flags="-I$WORK/project -I$WORK/cases/inline -I$WORK/out"

generate() {
    asyncgen -o out --settings project/async.ini project/mail.h project/store.h &&
        asyncgen -o out --stubs-only project/library.h &&
        asyncgen -o out cases/inline/notes.h -- $flags
}

expected() {
    grep -rnoE '/\* [0-9]+ [a-z-]+ \*/' . | sed -E 's|^\./||; s|/\* ([0-9]+) (.*) \*/|\1 \2|' | sort
}

# matches STATUS SEVERITY ARGUMENTS...
matches() {
    wanted=$1 severity=$2
    shift 2
    asyncgen check "$@" -- $flags 2>"$WORK/said"
    status=$?
    expected >"$WORK/expected"
    grep -v ': note: ' "$WORK/said" | sed -E "s|^\.\./[a-z]*/||; s/: $severity: .* \[(.*)\]$/ \1/" | sort |
        diff "$WORK/expected" - && [ $status = "$wanted" ]
}

check "the stubs are generated" generate
for folder in cases/*; do
    cd "$WORK/$folder" || exit 1
    sources=$(ls | grep -E '\.c(pp)?$')
    fails=$(expected | grep -q . && echo 1 || echo 0)
    check "$folder" matches 0 warning $sources
    check "$folder: backwards, with the generated sources and --werror" \
        matches "$fails" error --werror $(echo "$sources" | sort -r) "$WORK"/out/[lms]*.c
done
finish
