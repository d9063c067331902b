#!/bin/sh
# A private PostgreSQL server for tests. It lives in a scratch folder, listens only on a socket
# there, and trusts the superuser `asyncgen`. Under root it runs as `nobody`.
#
#   server.sh with-server COMMAND...   runs the command with a new server, and returns its status
#   server.sh FUNCTION ARGUMENTS...    calls server_FUNCTION, for a command that with-server runs
#   . server.sh                        defines the functions for a script, and sets no trap
#
# The functions act on the folder in TEST_SERVER, so a script can switch among several servers.
# TEST_STORE is the address of the server's first database. TEST_SERVER_OPTIONS holds further
# options for every start: a benchmark sets it to "-c fsync=on", since by default nothing is synced.
# TEST_SERVER_PORT replaces 5432, which matters only to a test that has the server listen on TCP.
# POSTGRESQL_BIN is the folder of the server's programs, by default Debian's newest.

POSTGRESQL_BIN=${POSTGRESQL_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}

# server_as_owner COMMAND...: runs a command as the user who owns the server's files.
server_as_owner() (
    cd / || exit
    if [ "$(id -u)" = 0 ]; then
        exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
    fi
    exec "$@"
)

# server_address [DATABASE [USER]]: prints the address of a store.
server_address() {
    echo "postgresql:///${1:-postgres}?host=$TEST_SERVER&port=${TEST_SERVER_PORT:-5432}&user=${2:-asyncgen}"
}

# Makes an empty folder for a server, and exports TEST_SERVER and TEST_STORE. Once this shell has
# ended, even by SIGKILL, a process in a session of its own stops the server and removes the folder.
server_make_folder() {
    # A socket's path must be short, and `nobody` must be able to reach it, so TMPDIR will not do.
    TEST_SERVER=$(mktemp -d /tmp/asyncgen-pg.XXXXXX) || return
    TEST_STORE=$(server_address)
    export TEST_SERVER TEST_STORE POSTGRESQL_BIN
    [ "$(id -u)" != 0 ] || chown nobody "$TEST_SERVER" || return
    # shellcheck disable=SC2016
    setsid -f sh -c '
        while kill -0 "$1" && [ -d "$2" ]; do sleep 0.2; done
        [ -d "$2" ] || exit
        if server=$(head -n 1 "$2/data/postmaster.pid") && kill -QUIT "$server"; then
            kill -CONT "$server"
            timeout 10 tail -s 0.1 --pid="$server" -f /dev/null
        fi
        rm -rf "$2"' guard $$ "$TEST_SERVER" </dev/null >/dev/null 2>&1
}

# Makes a folder with a new cluster in its `data`, and does not start it.
server_create() {
    if [ ! -x "$POSTGRESQL_BIN/initdb" ]; then
        echo "server.sh: error: PostgreSQL's server is not installed; run \`make deps\`" >&2
        return 1
    fi
    server_make_folder &&
        server_as_owner "$POSTGRESQL_BIN/initdb" --pgdata="$TEST_SERVER/data" --no-sync \
            --username=asyncgen --auth=trust --encoding=UTF8 --locale=C >/dev/null
}

server_control() {
    server_as_owner "$POSTGRESQL_BIN/pg_ctl" --pgdata="$TEST_SERVER/data" --silent "$@"
}

# server_start [OPTION...]: returns once it accepts connections. The options are those of
# `postgres`, such as -c max_connections=20, and last until it stops. It logs to $TEST_SERVER/log.
# shellcheck disable=SC2120
server_start() {
    server_control start --log="$TEST_SERVER/log" --options="-k $TEST_SERVER \
        -p ${TEST_SERVER_PORT:-5432} -c listen_addresses= -c fsync=off \
        ${TEST_SERVER_OPTIONS:-} $*" </dev/null && return
    tail -n 20 "$TEST_SERVER/log" >&2
    return 1
}

# Ends the sessions, and shuts down cleanly.
server_stop() {
    server_control stop --mode=fast
}

# Ends every process at once, so that the next start has to recover from the log.
server_crash() {
    server_control stop --mode=immediate
}

# server_restart [OPTION...]
server_restart() {
    server_stop && server_start "$@"
}

server_remove() {
    [ ! -f "$TEST_SERVER/data/postmaster.pid" ] || server_crash
    rm -rf "$TEST_SERVER"
}

# server_sql SQL [ADDRESS]: prints the rows, with `|` between the columns.
server_sql() {
    "$POSTGRESQL_BIN/psql" -XqAt -v ON_ERROR_STOP=1 -c "$1" "${2:-$(server_address)}"
}

# server_new_store NAME: makes an empty database, and prints its address.
server_new_store() {
    server_sql "CREATE DATABASE \"$1\"" && server_address "$1"
}

with_server() {
    trap 'exit 1' HUP INT TERM
    TEST_SERVER=
    trap '[ -z "$TEST_SERVER" ] || server_remove' EXIT
    # shellcheck disable=SC2119
    server_create && server_start && "$@"
}

if [ "${0##*/}" = server.sh ]; then
    action=${1:?usage: server.sh with-server COMMAND...}
    shift
    if [ "$action" = with-server ]; then
        with_server "$@"
    else
        : "${TEST_SERVER:?is not set; run this under with-server}"
        "server_$action" "$@"
    fi
fi
