#!/bin/sh
# Searches every state of each model, and then of the same models with a fault planted in each.
. tests/support/script.sh

# search MODEL MACRO...
search() {
    cp "$ROOT/tests/model/$1.pml" model.pml || return
    shift
    # shellcheck disable=SC2046 # one word a macro
    spin $(printf -- '-D%s ' SPIN "$@") -a model.pml &&
        ${CC:-cc} -O1 -w -DSAFETY -DMEMLIM=4096 pan.c -o pan &&
        ./pan -m1000000 -w24 >result
    cat result
}

is_sound() {
    search "$@" && grep -q 'errors: 0' result &&
        ! grep -qE 'Search not completed|max search depth too small' result
}

holds() {
    rm -f result
    check "$*" is_sound "$@"
    echo "$*: $(awk '/states, stored/ { print $1 }' result) states"
}

shows() {
    symptom=$1
    shift
    search "$@" && grep -E '^pan:1: ' result | grep -qF -- "$symptom"
}

# catches FAULT SYMPTOM MODEL MACRO...
catches() {
    fault=$1
    shift
    rm -f result
    check "the planted fault $fault is caught" shows "$@" "FAULT_$fault"
}

STRANDED='queue==0'
HANG='invalid end state'

holds event
catches SLEEP_WITHOUT_COMPARING "$HANG" event
catches CLEAR_EVERY_BIT "$HANG" event

holds future
holds future STAGE=true
catches LATE_LINK_NOT_FIRED 'assertion' future
catches RELEASE_BEFORE_CLOSING '!(destroyed)' future
catches LATE_REFERENCE_KEPT 'settlings==1' future
catches CLOSE_IGNORES_LOCK 'assertion' future
catches SETTLE_BEFORE_OUTCOME 'assertion' future
catches CLOSED_TAKEN_FOR_SETTLED 'violated settled' future
catches CLAIM_IS_NOT_ATOMIC 'assertion' future
catches SLEEPER_LEAVES_EARLY sleeper_exists future
catches NO_SECOND_COUNT '!(destroyed)' future STAGE=true

holds pool CORE=2 MAX=2 PRODUCERS=2 CALLS=2
holds pool CORE=3 MAX=3 PRODUCERS=1 CALLS=5
holds pool CORE=2 MAX=2 CORE_TIMEOUT=true PRODUCERS=1 CALLS=3
holds pool CORE=0 MAX=1 PRODUCERS=3 CALLS=1
holds pool CORE=1 MAX=2 EAGER=true PRODUCERS=1 CALLS=3
holds pool CORE=2 MAX=2 SHRINK PRODUCERS=1 CALLS=4
holds pool CORE=2 MAX=2 CLOSE PRODUCERS=1 CALLS=4
for fault in NO_LAST_LOOK LOOK_WHILE_SEARCHING SIGNAL_BEFORE_PUSH LAST_SEARCHER_WAKES_NOBODY; do
    catches $fault "$STRANDED" pool CORE=2 MAX=2 PRODUCERS=1 CALLS=4
done
catches NO_HAND_OVER "$STRANDED" pool CORE=2 MAX=2 SHRINK PRODUCERS=1 CALLS=4
catches NO_RETUNE_ON_RETIRING closed pool CORE=2 MAX=2 CLOSE PRODUCERS=1 CALLS=4
finish
