# The scenarios of setups.sh that are about TLS and passwords.
# shellcheck disable=SC2154
PASSWORD=hunter2swordfish

# make_certificate NAME: for 127.0.0.1, and signed by itself.
make_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj "/CN=$1" \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$1.key" -out "$1.crt" 2>/dev/null
}

start_on_a_free_port() {
    port=$(shuf -i 20000-30000 -n 1)
    server_start -p "$port" -c listen_addresses=127.0.0.1 -c ssl=on && echo "$port" >port
}

# Sets `place` to the host, port and database of a server that demands TLS and the password.
start_guarded_server() {
    server_create
    make_certificate server
    for file in server.crt server.key; do
        server_as_owner sh -c "umask 77 && cat >'$TEST_SERVER/data/$file'" <$file
    done
    printf '%s\n' "local all all trust" "hostssl all all 127.0.0.1/32 scram-sha-256" \
        >"$TEST_SERVER/data/pg_hba.conf"
    eventually start_on_a_free_port
    server_sql "ALTER ROLE asyncgen PASSWORD '$PASSWORD'" "$TEST_STORE&port=$(cat port)"
    place=127.0.0.1:$(cat port)/postgres
}

over_verified_tls() {
    start_guarded_server
    make_certificate stranger
    store=postgresql://asyncgen:$PASSWORD@$place?sslmode=verify-full
    cannot_serve certificate env ASYNC_JOBS_STORE="$store&sslrootcert=stranger.crt"
    ASYNC_JOBS_STORE="$store&sslrootcert=server.crt"
    is_refused certificate env ASYNC_JOBS_STORE="$ASYNC_JOBS_STORE&host=db.example.org&hostaddr=127.0.0.1"
    works
    # A child must neither use nor close its parent's session.
    ASAN_OPTIONS=detect_leaks=0 "$PROGRAM" fork-producers 2>parent.log
    [ ! -s parent.log ]
    audit
}

# Adds all that the product prints for that store to shown.log.
show_everything() {
    ASYNC_JOBS_STORE=$1
    printf '[jobs]\ntype = durable\nstore = %s\n' "$1" >secret.ini
    ASYNC_TRACE=trace.json "$PROGRAM" report "report-$(count offered)" || true
    ASYNC_SETTINGS=secret.ini ASYNC_JOBS_STORE='' "$PROGRAM" report "report-$(count offered)" || true
    "$ASYNCGEN_JOBS" list --json --wait 1s || true
    asyncgen settings secret.ini || true
    fails_with "secret.ini:3: error" asyncgen -o out --settings secret.ini "$ROOT/tests/durable/crashes/calls.h" \
        -- -I"$ROOT/include"
    cat trace.json out/* 2>/dev/null || true
}

shows_no_password() {
    start_guarded_server
    export ASYNC_JOBS_BLOCK_TIMEOUT=500ms
    (
        set +x
        ASYNC_JOBS_BLOCK_TIMEOUT=10s show_everything "postgresql://asyncgen:$PASSWORD@$place"
        show_everything "postgresql://asyncgen:$PASSWORD-wrong@$place"
        show_everything "postgres://asyncgen@$place-missing?password=$PASSWORD"
        show_everything "postgresql://asyncgen@$place?password=$PASSWORD&sslpassword=$PASSWORD&no=1"
        show_everything "postgresql://asyncgen:$PASSWORD%zz@$place"
        show_everything "postgresql://asyncgen:$PASSWORD@/postgres?host=$PWD"
    ) >shown.log 2>&1
    has accepted
    has_said shown "password authentication failed"
    has_said shown "asyncgen:***@"
    has_said shown "# TYPE"

    start worker ASYNC_JOBS_STORE="postgresql://asyncgen:$PASSWORD@$place" "$PROGRAM" serve
    server_stop
    eventually has_said worker "cannot use its store"
    [ "$(cat shown.log worker.log | grep -c "$PASSWORD")" = 0 ]
}

scenario over_verified_tls
scenario shows_no_password
