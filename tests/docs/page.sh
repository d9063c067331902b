#!/bin/sh
# page.sh PAGE: follows a Markdown page from top to bottom in a scratch folder, with the asyncgen
# that PATH and PKG_CONFIG_PATH give.
#
# - A fenced block whose first line is a comment naming a file (`/* main.c */`, `# async.ini`) is
#   written to that file. A later block of the same name replaces it.
# - A `console` block holds `$ command` lines, each followed by its stdout and stderr. One shell runs
#   them all, so `cd`, `export` and `$?` work. A final backslash continues a command.
# - `...` matches anything within a line or, alone on a line, any number of lines.
# - A command may fail only if the page shows output for it, and may never crash.
# - Files that no command follows are generated and compiled, but not run.
# - Commands that are still in the background at the end get SIGTERM.
# - `sh` blocks and unnamed fragments are left alone.
page=$1
tools=$(cd "$(dirname "$0")" && pwd)
STEPS=$(mktemp -d) || exit
export STEPS
readonly page tools STEPS
trap 'jobs -p >"$STEPS/jobs"; xargs -r kill <"$STEPS/jobs" 2>/dev/null; rm -rf "$STEPS"' EXIT
trap 'exit 1' INT TERM
awk -f "$tools/split.awk" "$page" >"$STEPS/list" && mkdir "$STEPS/folder" &&
    cd "$STEPS/folder" || exit

# fail LINE CAUSE
fail() {
    echo "$page:$1: error: $2"
    exit 1
}

with_status() {
    return "$1"
}

# run_command LINE
run_command() {
    with_status "$last_status"
    # shellcheck disable=SC1090
    . "$STEPS/$1.text" >"$STEPS/actual" 2>&1 </dev/null
    last_status=$?
    if ! awk -f "$tools/match.awk" "$STEPS/$1.expected" "$STEPS/actual"; then
        echo "$page:$1: error: the output (>) is not what the page shows (<)"
        diff "$STEPS/$1.expected" "$STEPS/actual"
        exit 1
    fi
    [ "$last_status" = 0 ] || { [ "$last_status" -lt 124 ] && [ -s "$STEPS/$1.expected" ]; } ||
        fail "$1" "the command ended with status $last_status"
}

# compile_file NAME
# shellcheck disable=SC2046
compile_file() {
    case $1 in
    *.ini) asyncgen settings "$1" >/dev/null ;;
    *.[ch]) cc -fsyntax-only -Wall -Werror "$1" -I. -Iout $(pkg-config --cflags asyncgen) ;;
    esac
}

# shellcheck disable=SC2046
generate() {
    asyncgen -o out $([ ! -f async.ini ] || echo --settings async.ini) "$1" -- -I. &&
        compile_file "out/$(basename "$1" .h).async.c"
}

last_status=0
: >"$STEPS/unused"
while read -r step_kind step_line step_file; do
    if [ "$step_kind" = file ]; then
        mkdir -p "$(dirname "$step_file")" && cp "$STEPS/$step_line.text" "$step_file" || exit
        echo "$step_line $step_file" >>"$STEPS/unused"
    else
        run_command "$step_line"
        : >"$STEPS/unused"
    fi
done <"$STEPS/list"

while read -r step_line step_file; do
    case $step_file in
    *.h) ! grep -qwE 'ASYNC(_ON|_BEGIN)?' "$step_file" || generate "$step_file" ||
        fail "$step_line" "cannot generate from $step_file" ;;
    esac
done <"$STEPS/unused"
while read -r step_line step_file; do
    compile_file "$step_file" || fail "$step_line" "$step_file does not compile"
done <"$STEPS/unused"
echo "$page: followed $(wc -l <"$STEPS/list") steps"
