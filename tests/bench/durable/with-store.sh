#!/bin/sh
# with-store sqlite|postgresql|beanstalkd|redis COMMAND...
# Runs a contender in a new folder, with an empty store that syncs every commit. A server listens
# only on a private Unix socket. If this script is killed, the server and the contender die too.
set -eu
kind=$1
shift
folder=$(mktemp -d "$PWD/store.XXXXXX")
server=
TEST_SERVER=

clean_up() {
    [ -z "$server" ] || { kill "$server" && wait "$server"; } 2>/dev/null || :
    [ -z "$TEST_SERVER" ] || server_remove
    rm -rf "$folder"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM
cd "$folder"

# serve COMMAND...: starts a server, and waits for it to make the file `socket`.
serve() {
    setpriv --pdeathsig KILL "$@" >log 2>&1 &
    server=$!
    timeout 20 sh -c 'until [ -S socket ]; do sleep 0.01; done' || { cat log >&2 && false; }
}

case $kind in
sqlite)
    export ASYNC_JOBS_STORE="$folder/jobs.db"
    : >jobs.db # so that the runtime does not announce a new file
    ;;
postgresql)
    # shellcheck source=tests/durable/postgresql/server.sh
    . ../server.sh
    server_create
    # The cluster is made under /tmp, which may be another disk, or memory.
    if [ "$(stat -c %d "$TEST_SERVER")" != "$(stat -c %d .)" ]; then
        chmod go+x . && mv "$TEST_SERVER/data" . && ln -s "$folder/data" "$TEST_SERVER/data"
    fi
    sync -f .
    server_start -c fsync=on
    export ASYNC_JOBS_STORE="$TEST_STORE"
    ;;
beanstalkd) serve beanstalkd -l unix:socket -b . -f0 ;;
redis)
    serve redis-server --port 0 --unixsocket socket --dir . --save '' --appendonly yes \
        --appendfsync always --maxmemory-policy noeviction
    ;;
*) echo "with-store: error: unknown store '$kind'" >&2 && exit 1 ;;
esac
setpriv --pdeathsig KILL "$@"
