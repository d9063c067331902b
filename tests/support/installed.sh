# For scripts that use an installed copy, which make runs with BUILD and VERSION set.
. tests/support/script.sh
# These builds are a user's, and take nothing from the make that runs the tests.
unset MAKEFLAGS MFLAGS MAKELEVEL ASYNCGEN PREFIX DESTDIR CFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH

project_make() {
    make -s -C "$ROOT" BUILD="$BUILD" "$@"
}

# use_prefix PREFIX: as a user does after installing there.
use_prefix() {
    PATH=$1/bin:$PATH
    PKG_CONFIG_PATH=$1/lib/pkgconfig
    export PATH PKG_CONFIG_PATH
}

# Moves into a new folder that holds the sources of the mail program.
enter_mail_sources() {
    cd "$(mktemp -d "$WORK/mail.XXXXXX")" && cp "$ROOT"/examples/mail/* .
}

# runs_mail PROGRAM: from another folder, it counts words and sends mail on the built-in executor.
runs_mail() {
    program=$(realpath "$1")
    printf 'one two\n three\n' >"$WORK/words.txt"
    cd / &&
        says 0 "3 words" timeout 60 "$program" "$WORK/words.txt" &&
        says 0 "mail to ann@example.org, attempt 1, on mail-1" timeout 60 "$program" "$WORK/words.txt" &&
        says 1 "cannot open /missing" timeout 60 "$program" /missing &&
        cd "$OLDPWD" || return
}

# The manual's two commands, exactly.
# shellcheck disable=SC2046
builds_with_pkg_config() {
    use_prefix "$1"
    enter_mail_sources &&
        "$1/bin/asyncgen" -o out --settings async.ini mail.h -- -I. &&
        cc main.c mail.c out/*.c -I. -Iout $(pkg-config --cflags --libs asyncgen) &&
        runs_mail a.out
}
