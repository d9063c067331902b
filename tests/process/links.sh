#!/bin/sh
# links.sh LINK...: checks when the drain comes, for each way to link the runtime and each way to exit.
# docs/process.md describes these cases. PROGRAMS has the builds of links/ending.c.
. tests/support/script.sh
LINKS=$PROGRAMS/links
readelf -l "$LINKS/loader" | grep -q ld-musl && libc=musl || libc=glibc

# drains_first LINK ROUTE
drains_first() {
    case $TEST_BACK_END:$libc:$2 in
    posix:glibc:thread-* | posix:musl:*) return 1 ;;
    posix:*) return 0 ;;
    esac
    case $libc:$1:$2 in
    *:fully-static:*) true ;;
    *:shared:*exit | *:shared:return | *:static:*exit | *:static:return) true ;;
    *:static.so:*exit) true ;; # the call is in the plug-in, which was linked with --wrap
    glibc:*:thread-*) false ;;
    glibc:*) true ;;
    musl:*) false ;;
    esac
}

# ends_in_order LINK ROUTE EVENT
ends_in_order() {
    drains_first "$@" && order="call object late early" || order="object late call early"
    case $3 in
    nothing | child-*) status=2 ;;
    *) status=3 ;;
    esac
    case $1 in
    *.so) set -- "$LINKS/loader" "$LINKS/$1" "$2" "$3" ;;
    *) set -- "$LINKS/$1" "$2" "$3" ;;
    esac
    said=$(timeout -s KILL "${TEST_WATCHDOG:-60}" "$@")
    said="$said$?"
    echo "got: $said; wanted: $order $status"
    [ "$said" = "$order $status" ]
}

routes="return exit err thread-exit thread-err"
if [ "$TEST_BACK_END" = linux ]; then
    routes="$routes error"
else
    echo "SKIPPED: an exit from error(3): it needs the Linux back end to unlock glibc's stderr"
fi

for link; do
    for route in $routes; do
        for event in nothing body-exit body-err handler-exit loop-exit dropped-exit child-exit \
            child-err; do
            check "$link, $route, $event" ends_in_order $link $route $event
        done
    done
done
finish
