#!/bin/sh
# The command line, which is checked before any store is opened.
. tests/durable/jobs/common.sh

# refuses TEXT ARGUMENT...
refuses() {
    text=$1
    shift
    check "refuses: $*" keeps_the_password 2 "$text" "$@"
}

documents_every_option() {
    options=$(sed -n 's/^ *{"\([a-z-]*\)", [a-z]*_argument.*/--\1/p' "$ROOT/runtime/durable/jobs/options.c")
    [ -n "$options" ] || return
    for option in $options; do
        echo "$option"
        run --help | grep -q -e "$option" &&
            sed 's/\\-/-/g' "$ROOT/man/asyncgen-jobs.1" | grep -q -e "$option" || return
    done
}

check "--help" says 0 "Usage: asyncgen-jobs" run --help
check "-h after a command" says 0 "Usage: asyncgen-jobs" run purge -h
check "--version" says 0 "asyncgen-jobs $VERSION" run --version
check "the help and the man page have every option" documents_every_option
check "a full disk" says 1 "cannot write to standard output: No space" to_full_disk --help
check "a closed output" says 1 "cannot write to standard output" to_closed_output schema sqlite
check "an unknown kind of URL" keeps_the_password 1 "neither a file nor" list --store "redis://u:$PASSWORD@h"
check "a mistyped URL" keeps_the_password 1 "error" list --store "postgresql:/u:$PASSWORD@h/d"
check "libpq's keywords" keeps_the_password 1 "error" list --store "host=h password=$PASSWORD"

refuses "give a command"
refuses "no command 'lst'" lst
refuses "no command '\\x1b[2J'" "$(printf '\033[2J')"
refuses "name the store" list
export ASYNC_JOBS_STORE=none.db
refuses "no command" "postgresql://u:$PASSWORD@h/d" list
refuses "no option --stroe" list "--stroe=postgresql://u:$PASSWORD@h/d"
refuses "no option --st" list "--st=postgresql://u:$PASSWORD@h/d"
refuses "is not a list" list --state "postgresql://h/d?password=$PASSWORD"
refuses "no option -x" list -x
refuses "--function needs a value" list --function
refuses "--all takes no value" purge --all=no
refuses "the value of --function is empty" purge --function ""
refuses "--executor is given twice" cancel --executor a --executor b
refuses "counts takes no ids" counts dead
refuses "counts does not take --limit" counts --limit 1
refuses "list does not take --all" list --all
refuses "show needs the id" show
refuses "purge takes only calls that are succeeded, cancelled or dead" purge --state live
refuses "cancel takes only calls that are live" cancel --state dead
refuses "sqlite or postgresql" schema
refuses "sqlite or postgresql" schema mysql
refuses "not a whole number from 0 to" schema sqlite --from 999
refuses "at most 36500d" purge --older-than 36500d1s
refuses "at most 36500d" purge --older-than 9223372036854775807d
for command in retry cancel purge; do
    refuses "say which calls to $command" $command
    refuses "say which calls to $command" $command --limit 5 --json
done
for value in dead, Dead expired; do
    refuses "is not a list of" list --state $value
done
for value in 7 -1s 1.5h 1w 1h30 d 99999999999999999999s; do
    refuses "is not a duration" purge --older-than $value
done
for value in 0 -1 1x 2147483648; do
    refuses "not a whole number from 1" list --limit $value
done
check "no store was made" test ! -e none.db
finish
