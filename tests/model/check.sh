#!/bin/sh
# Searches every state of each model, and then of the same models with a fault planted in each.
. tests/support/script.sh

# search MODEL MACRO...
search() {
    cp "$ROOT/tests/model/$1.pml" model.pml || return
    shift
    # shellcheck disable=SC2046 # one word a macro
    spin $(printf -- '-D%s ' SPIN "$@") -a model.pml &&
        ${CC:-cc} "$optimise" -w -DSAFETY -DMEMLIM=4096 pan.c -o pan &&
        ./pan -m1000000 -w24 >result
    cat result
}

is_sound() {
    optimise=-O1
    search "$@" && grep -q 'errors: 0' result &&
        ! grep -qE 'Search not completed|max search depth too small' result
}

holds() {
    rm -f result
    check "$*" is_sound "$@"
    echo "$*: $(awk '/states, stored/ { print $1 }' result) states"
}

shows() {
    optimise=-O0 # these searches are short, so compiling takes most of the time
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
catches HAND_OVER_WITHOUT_COUNT "$HANG" future STAGE=true
catches SUCCESSOR_DETACHES 'node_link_ends==0' future STAGE=true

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
catches SEARCH_NOT_PASSED_ON "$STRANDED" pool CORE=2 MAX=2 SHRINK PRODUCERS=1 CALLS=4
catches NO_RETUNE_ON_RETIRING closed pool CORE=2 MAX=2 CLOSE PRODUCERS=1 CALLS=4

holds lend FIRST=A SECOND=A+LATE CANCEL=A
holds lend FIRST=LATE SECOND=LATE CANCEL=LATE DISMISS
holds lend PROMISE FIRST=LATE SECOND=LATE CANCEL=A DISMISS
holds lend PROMISE QUEUED=A+B FIRST=LATE STALLS
holds lend QUEUED=A+B FIRST=A SECOND=B+LATE RELEND
holds lend QUEUED=A+B FIRST=A SECOND=B+LATE SLOW
for fault in LISTEN_AFTER_LOOKING ANNOUNCE_BEFORE_PUSH CLEAR_AFTER_LOOKING WAKE_BEFORE_RETURNING; do
    catches $fault "$HANG" lend PROMISE FIRST=LATE
done
catches STALL_WAKES_NOBODY "$HANG" lend PROMISE FIRST=LATE STALLS
catches PICK_TAKEN_FOR_CLAIM 'ran|cancelled' lend FIRST=A CANCEL=A
catches GRANT_WITHOUT_CHECKING works_for lend QUEUED=A+B FIRST=A SECOND=B+LATE RELEND
catches BORROWERS_NOT_AWAITED outside_call_started lend FIRST=A
catches HIDE_WITHOUT_LOCK exists lend FIRST=A
catches UNLISTEN_WITHOUT_LOCK exists lend PROMISE FIRST=LATE
catches RESERVED_SPARE_RETIRES "$HANG" lend PROMISE FIRST=LATE
catches DISMISSAL_NOT_CLEARED borrows lend PROMISE FIRST=LATE DISMISS

holds room CAPACITY=0 WORKERS=2 PLAIN=2 TIMEOUT
holds room CAPACITY=0 WORKERS=3 IDLE=true FILLED=1 PLAIN=2
holds room CAPACITY=0 PLAIN=1 LATER=1 MEMORY=3 DELAYED=1
holds room CAPACITY=1 PLAIN=3 TIMEOUT
holds room CAPACITY=1 PLAIN=3 MISHAPS
holds room CAPACITY=1 FILLED=2 PLAIN=1 LATER=2
holds room CAPACITY=2 PLAIN=2 CANCEL
holds room CAPACITY=2 PLAIN=2 MEMORY=7 MISHAPS
holds room CAPACITY=2 FILLED=1 PLAIN=2 MEMORY=4 CANCEL
holds room CAPACITY=2 FILLED=1 PLAIN=1 LATER=1 MEMORY=5
holds room CAPACITY=3 FILLED=2 PLAIN=2 MEMORY=9 CHARGE=2
for fault in TRY_BEFORE_JOINING POP_WAKES_NOBODY WAKE_NEVER_PASSED_ON; do
    catches $fault left_waiting room CAPACITY=1 PLAIN=2 MISHAPS
done
catches PARKING_WAKES_NOBODY left_waiting room CAPACITY=0 PLAIN=1
catches DEAD_ENTRIES_COUNT left_waiting room CAPACITY=1 PLAIN=1 CANCEL
catches CANCEL_WAKES_TOO_SOON left_waiting room CAPACITY=1 PLAIN=1 CANCEL
catches DISCHARGE_WAKES_NOBODY left_waiting room CAPACITY=2 PLAIN=1 MEMORY=4
catches SPARE_ROOM_KEEPS_WAKE left_waiting room CAPACITY=3 FILLED=2 PLAIN=2 MEMORY=9 CHARGE=2
catches FOR_LATER_KEEPS_WAKE left_waiting room CAPACITY=1 FILLED=2 PLAIN=0 LATER=2
catches HAND_OFF_KEEPS_WAKE left_waiting room CAPACITY=0 WORKERS=3 IDLE=true FILLED=1 PLAIN=2
catches ONE_WAKE_FOR_BOTH_SORTS left_waiting room CAPACITY=0 PLAIN=1 LATER=1 MEMORY=3 DELAYED=1

holds deque THIEVES=1 FORKS=4 RECORDS=3
holds deque THIEVES=2 FORKS=3 RECORDS=2
catches THIEF_SKIPS_BARRIER assertion deque THIEVES=1 FORKS=2 RECORDS=2
catches LOOK_BEFORE_UNLINKING assertion deque THIEVES=1 FORKS=2 RECORDS=2
catches PUBLISH_IGNORES_FLOOR task_of deque THIEVES=1 FORKS=2 RECORDS=2
for fault in SLEEPER_SKIPS_BARRIER NO_REQUEST_TO_WAKE FIRST_FORK_WAKES_NOBODY \
    SIGNAL_ONLY_IF_QUEUED; do
    catches $fault parked deque THIEVES=1 FORKS=3 RECORDS=2
done

holds adoption LAST=2
holds adoption LAST=3 HELD=1
for fault in COUNT_BEFORE_PINNING NO_COUNT UNPIN_BEFORE_REPOINTING END_IGNORES_PIN; do
    catches $fault alive adoption LAST=2
done
catches EARLY_CANCEL_FORGOTTEN cancel_arrived adoption LAST=2
finish
