# Hosts as network namespaces on a bridge. The script that sources this is in network and mount
# namespaces of its own, so all that it makes here ends with it, however it ends.
#
# proxies.sh has the same functions. Servers are numbered from 1, and each host can reach them all.
mount -t tmpfs names /run &&
    ip link set lo up &&
    ip link add name bridge0 up type bridge || exit

host_count=10

# network_start_server NUMBER: starts the server in TEST_SERVER.
# shellcheck disable=SC2154
network_start_server() {
    server_ip=10.0.$scenario_count.$1
    ip address replace "$server_ip/16" dev bridge0
    echo "host all all 10.0.0.0/16 trust" >>"$TEST_SERVER/data/pg_hba.conf"
    server_start -c listen_addresses="$server_ip"
}

# network_add_host HOST SERVER_FOLDER...: writes the servers' addresses to HOST.servers, and to
# HOST.prefix the words that run a command on the host.
network_add_host() {
    host=$1
    space=s$scenario_count-$host
    host_count=$((host_count + 1))
    ip netns add "$space"
    ip link add name "$space" up master bridge0 type veth peer name eth0 netns "$space"
    ip -n "$space" address add "10.0.$scenario_count.$host_count/16" dev eth0
    ip -n "$space" link set eth0 up
    echo "ip netns exec $space" >"$host.prefix"
    seq -s , -f "10.0.$scenario_count.%g:5432" $(($# - 1)) >"$host.servers"
}

# network_cut HOST: its packets are dropped, and neither end is told.
network_cut() {
    ip netns exec "s$scenario_count-$1" nft -f - <<EOF
table inet cut {
    chain input { type filter hook input priority 0; policy drop; }
    chain output { type filter hook output priority 0; policy drop; }
}
EOF
}

network_mend() {
    ip netns exec "s$scenario_count-$1" nft delete table inet cut
}
