#!/bin/sh
# docs.sh PAGE...: follows each page against an installed copy, checks the links and names in
# all pages, and shows that wrong pages fail.
. tests/support/installed.sh

# A page that runs `createdb` gets a private PostgreSQL server, which libpq's variables lead to.
# shellcheck disable=SC2016
follow() {
    if grep -q '^\$ createdb ' "$1"; then
        sh "$ROOT/tests/durable/postgresql/server.sh" with-server sh -c \
            'PGHOST=$TEST_SERVER PGPORT=5432 PGUSER=asyncgen PATH=$PATH:$POSTGRESQL_BIN exec "$@"' - \
            timeout 300 sh "$ROOT/tests/docs/page.sh" "$1"
    else
        timeout 300 sh "$ROOT/tests/docs/page.sh" "$1"
    fi
}

# A page's own `exit` would end the shell early, so the last words count as well as the status.
is_true() {
    says 0 "$1: followed" follow "$1"
}

accepts() {
    printf '%s\n' "$@" >page.md && is_true page.md
}

# rejects MESSAGE LINE...
rejects() {
    refuses follow "$@"
}

links_work() {
    awk -f "$ROOT/tests/docs/links.awk" "$@"
}

names_exist() {
    find "$ROOT/include" "$ROOT/runtime" "$ROOT/gen" -type f -exec cat {} + >sources &&
        awk -f "$ROOT/tests/docs/names.awk" sources "$ROOT/runtime/settings/keys.c" "$@"
}

# refuses CHECK MESSAGE LINE...
refuses() {
    page_check=$1 message=$2
    shift 2
    printf '%s\n' "$@" >page.md && says 1 "$message" "$page_check" page.md
}

# Adds a fault to the tutorial with a sed script.
rejects_tutorial_with() {
    sed "$1" "$ROOT/docs/tutorial.md" >page.md && says 1 "not what the page shows" follow page.md
}

unset ASYNC_JOBS_STORE PGHOSTADDR PGSERVICE
project_make install PREFIX="$WORK/prefix" POSTGRESQL="$POSTGRESQL" || exit
use_prefix "$WORK/prefix"
for page in "$@"; do
    check "$page" is_true "$ROOT/$page"
done

console='```console'
end='```'
differs="page.md:2: error: the output"
check "links" links_work "$ROOT"/*.md "$ROOT"/docs/*.md "$ROOT"/examples/*.md "$ROOT"/examples/*/*.md \
    "$ROOT"/tests/*/*.md
check "a link to no file" refuses links_work "page.md:1: error: the link to b.md" '[a](page.md) [b](b.md)'
check "a link to no heading" refuses links_work "#b leads to no heading" '# A' '[a](#a) [b](page.md#b)'
check "a comment is no heading" refuses links_work "#a leads to no heading" $end '# a' $end '[a](#a)'
# The changelog may name what has been removed.
check "names" names_exist "$ROOT"/README.md "$ROOT"/DEVELOPERS.md "$ROOT"/docs/*.md "$ROOT"/examples/*.md \
    "$ROOT"/examples/*/*.md
check "an unknown function" refuses names_exist "page.md:2: error: there is no async_get_for" \
    async_get 'async_get_for(f)'
check "an unknown macro" refuses names_exist "there is no ASYNC_ETIMEDOUT" 'ASYNC_ETIMEDOUT'
check "an unknown key" refuses names_exist "there is no ASYNC_MAIL_THREADS" 'ASYNC_MAIL_THREADS=2'
check "wrong output" rejects "$differs" $console '$ echo 1.0' 1 $end
check "a line too many" rejects "$differs" $console '$ seq 2' 1 $end
check "a line too few" rejects "$differs" $console '$ seq 1' 1 2 $end
check "unshown stderr" rejects "$differs" $console '$ echo warning >&2' $end
check "only dots are wild" rejects "$differs" $console '$ echo abc' 'a.*' $end
check "dots keep the start" rejects "$differs" $console '$ echo abc' 'b...' $end
check "dots keep the end" rejects "$differs" $console '$ echo abc' '...b' $end
check "dots keep the order" rejects "$differs" $console '$ echo abc' '...c...a...' $end
check "dots do not overlap" rejects "$differs" $console '$ echo abc' 'ab...bc' $end
check "dots keep later lines" rejects "$differs" $console '$ seq 3' ... 2 $end
check "a silent failure" rejects "status 1" $console '$ false' $end
check "a crash" rejects "status 139" $console "\$ sh -c 'echo fine; exit 139'" fine $end
check "no command" rejects "must start with" $console 'make' $end
check "an open block" rejects "never closed" $console '$ true'
check "a file elsewhere" rejects "outside the page's folder" '```c' '/* ../a.c */' $end
check "bad C that is not run" rejects "a.c does not compile" '```c' '/* a.c */' 'int a = ;' $end
check "bad settings" rejects "a.ini does not compile" '```ini' '# a.ini' '[a]' 'size = 1' $end
check "a refused header" rejects "cannot generate" '```c' '/* a.h */' \
    '#include <asyncgen/async.h>' 'ASYNC void f(int *p);' $end
check "a fault in the tutorial's program" rejects_tutorial_with 's/words += /words -= /'
check "dots" accepts $console '$ echo a-b-c; seq 5' 'a...b...' ... 3 ... 5 ... $end
check "one shell" accepts $console "\$ A=1\\" 2 '$ echo $A; false' 12 '$ echo $?' 1 $end
check "a replaced file" accepts $end '# a.txt' old $end $console '$ tail -n 1 a.txt' old $end \
    $end '# a.txt' new $end "  $console" '  $ tail -n 1 a.txt' '  new' "  $end"
check "what is not run" accepts '```sh' '# a.c' false $end '```c' 'int a = ;' $end
finish
