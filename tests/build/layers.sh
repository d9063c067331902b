#!/bin/sh
# The lint rule on what the folders of the runtime and of the durable library may include.
. tests/support/script.sh

# layers_with FILE LINE: checks a small tree after a line is added to one of its files.
layers_with() {
    rm -rf tree && mkdir -p tree/os tree/durable/store tree/durable/jobs tree/durable/other &&
        touch tree/os/clock.h tree/durable/store/call.h || return
    echo '#include "call.h"' >tree/durable/store/store.h
    echo '#include "store/store.h"' >tree/durable/jobs/client.h
    echo "$2" >>"tree/durable/$1"
    RUNTIME=tree/durable sh "$ROOT/mk/layers.sh" store jobs
}

check "a public header" layers_with store/call.h '#include <asyncgen/provider.h>'
check "generated data" layers_with store/call.c '#include "schema.inc"'
for header in os/clock.h ../../os/clock.h clock.h; do
    check "the private header $header" says 1 "store/call.h:1: error: $header is not in these layers" \
        layers_with store/call.h "#include \"$header\""
done
check "a private header in angle brackets" says 1 "may not contain .." \
    layers_with store/call.h '#include <../runtime/os/clock.h>'
check "a later folder" says 1 "store may not use jobs" layers_with store/a.c '#include "jobs/client.h"'
check "a folder with no place" says 1 "not among the layers" layers_with other/a.c ''
check "a cycle" says 1 "loop" layers_with store/call.c '#include "store/store.h"'
finish
