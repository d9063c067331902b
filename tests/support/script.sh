# Shared by the test scripts, which make runs from the top of the tree, most with ASYNCGEN and
# LIBRARY_DIR set. Each works in a scratch folder and ends with `finish`.
set -u
ROOT=$PWD
HERE=$ROOT/$(dirname "$0")
COMPILERS=${COMPILERS:-gcc clang}
STRICT="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -DASYNC__CHECK_HEADERS"
STRICT_C="$STRICT -Wstrict-prototypes -Wmissing-prototypes"
LC_ALL=C
export LC_ALL

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
trap 'exit 1' INT TERM
cd "$WORK" || exit 1
ln -s "$ROOT/include" runtime-include
passed=0
failed=0

# check DESCRIPTION COMMAND...: passes if the command does. Its output is shown otherwise.
check() {
    description=$1
    shift
    if ("$@") >"$WORK/check.log" 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $description"
        head -n 40 "$WORK/check.log" | sed 's/^/    /'
    fi
}

# says STATUS TEXT COMMAND...: the command exits with STATUS and prints TEXT somewhere.
says() {
    wanted_status=$1
    wanted_text=$2
    shift 2
    said=$("$@" 2>&1)
    status=$?
    printf 'status %s:\n%s\n' "$status" "$said"
    [ "$status" = "$wanted_status" ] && printf '%s\n' "$said" | grep -qF -- "$wanted_text"
}

asyncgen() {
    timeout 120 "$ASYNCGEN" "$@"
}

# compile COMPILER ARGUMENTS...
compile() {
    timeout 300 "$@" -I"$WORK/runtime-include"
}

finish() {
    echo "$(basename "$0"): $passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
