#!/bin/sh
# The generator writes only the outputs that change, and always its stamp.
. tests/support/script.sh
printf '#include <asyncgen/async.h>\nASYNC_ON("io") void job(int id);\n' >job.h
printf '[io]\ncore-pool-size = 2\n' >async.ini

# writes NAMES: a run writes just these files.
writes() {
    [ ! -d out ] || touch -d 2000-01-01 out/*
    asyncgen -o out --settings async.ini --depfile out/job.d --stamp out/stamp job.h || return
    written=$(find out -type f -newermt 2001-01-01 | sed 's|out/||' | sort | xargs)
    echo "it wrote: $written"
    [ "$written" = "$1" ]
}

check "the first run" writes "job.async.c job.async.h job.d job.impl.h stamp"
check "the stamp is the depfile's only target" grep -x 'out/stamp: .' out/job.d
check "a second run" writes stamp
sed -i s/2/3/ async.ini
check "a new pool size" writes "job.async.c stamp"
printf '\0' >>out/job.impl.h
check "an output that was edited" writes "job.impl.h stamp"
rm out/job.async.h
check "an output that was deleted" writes "job.async.h stamp"
fails_and_keeps_the_stamp() {
    echo 'ASYNC void bad(int *p);' >>job.h
    ! writes "" && [ -z "$(find out -type f -newermt 2001-01-01)" ]
}
check "a failed run" fails_and_keeps_the_stamp
finish
