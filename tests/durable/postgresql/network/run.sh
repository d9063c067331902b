#!/bin/sh
# run.sh COMMAND...: runs the tests in this folder, with all that they connect to:
#
#   TEST_SERVER    the primary, which also takes TLS and passwords on 127.0.0.1:TEST_SERVER_PORT
#   TEST_STANDBY   the folder of a standby's socket; it takes the same on 127.0.0.3
#   a PgBouncer in transaction mode, on the socket for port 6432 in the primary's folder
set -eu
# shellcheck source=tests/durable/postgresql/server.sh
. "$(dirname "$0")/../server.sh"

clean_up() {
    [ -z "${pooler:-}" ] || kill "$pooler" || true
    for TEST_SERVER in ${TEST_STANDBY:-} ${primary:-}; do
        server_remove
    done
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

# certify NAME: makes a key, and its own certificate for 127.0.0.1 and several.invalid.
certify() {
    server_as_owner openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes \
        -days 2 -subj "/CN=$1" -addext subjectAltName=IP:127.0.0.1,DNS:several.invalid \
        -keyout "$primary/data/$1.key" -out "$primary/data/$1.crt" 2>/dev/null
}

server_create
primary=$TEST_SERVER
certify server
certify stranger
cat >"$primary/data/pg_hba.conf" <<END
local all all trust
local replication all trust
hostssl all all 127.0.0.0/8 scram-sha-256
END
# The server does not start if another program has the port.
for try in 1 2 3 4 5; do
    export TEST_SERVER_PORT=$((20000 + ($$ + try * 997) % 10000))
    server_start -c listen_addresses=127.0.0.1 -c ssl=on -c password_encryption=scram-sha-256 && break
done
server_sql "ALTER ROLE asyncgen PASSWORD 'hush@hush'"
(umask 077 && echo 'several.invalid:*:*:asyncgen:hush@hush' >"$primary/passwords")

server_make_folder
export TEST_STANDBY="$TEST_SERVER"
server_as_owner "$POSTGRESQL_BIN/pg_basebackup" --pgdata="$TEST_STANDBY/data" --no-sync \
    --checkpoint=fast --write-recovery-conf --host="$primary" --port="$TEST_SERVER_PORT" \
    --username=asyncgen
server_start -c listen_addresses=127.0.0.3 -c ssl=on
TEST_SERVER=$primary
TEST_STORE=$(server_address)

echo '"asyncgen" "hush"' >"$primary/users"
cat >"$primary/pgbouncer.ini" <<END
[databases]
postgres = host=$primary port=$TEST_SERVER_PORT
[pgbouncer]
unix_socket_dir = $primary
listen_port = 6432
auth_type = plain
auth_file = $primary/users
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
pidfile = $primary/pgbouncer.pid
logfile = $primary/pgbouncer.log
END
chmod a+r "$primary/users" "$primary/pgbouncer.ini"
PATH=$PATH:/usr/sbin
# The time limit ends it even if this script is killed.
server_as_owner timeout 600 pgbouncer --quiet "$primary/pgbouncer.ini" &
until [ -s "$primary/pgbouncer.pid" ] && [ -S "$primary/.s.PGSQL.6432" ]; do
    kill -0 $!
    sleep 0.05
done
pooler=$(cat "$primary/pgbouncer.pid")

"$@"
