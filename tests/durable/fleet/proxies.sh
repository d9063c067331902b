# The functions of namespaces.sh, for where namespaces are not allowed. Each host reaches each server
# through a proxy of its own on the loopback interface.
# shellcheck disable=SC2154,SC2046

network_start_server() {
    # shellcheck disable=SC2119
    server_start
}

network_add_host() {
    host=$1
    shift
    for server in "$@"; do
        : >proxy.log
        start proxy "$PROXY" "$server/.s.PGSQL.5432"
        eventually test -s proxy.log
        echo "$proxy" >>"$host.proxies"
        echo "127.0.0.1:$(cat proxy.log)" >>"$host.addresses"
    done
    : >"$host.prefix"
    paste -s -d , "$host.addresses" >"$host.servers"
}

network_cut() {
    kill -STOP $(cat "$1.proxies")
}

network_mend() {
    kill -CONT $(cat "$1.proxies")
}
