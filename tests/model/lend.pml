/*
 * Lending a place: runtime/wait/lend.c, block.c and show.c, the listeners of executor/ancestry.c,
 * and the spare threads of pool/spare.c, pool.c and life.h. Each inline has the name of the
 * function that it follows. Each atomic access is one step, and memory is sequentially consistent.
 * A section under the executor's lock is one step too.
 *
 * A pool has one worker. Its body has queued the calls A and B, and another thread queues a third
 * descendant, LATE, at any time. The body waits for some of them, and may give up and wait again.
 * The waiter's timed looks are left out, so a lost wake-up shows as a hang.
 *
 * Also left out are idle workers, the order of the queue and its cursor, searches that are cut
 * short, waits for room, nested waits, borrowers that lend in turn, and threads that fail to start.
 *
 *   QUEUED    which of A and B the body has queued
 *   FIRST     the calls that the first wait needs
 *   SECOND    if it is defined, the first wait may time out, and a second one needs these
 *   PROMISE   the waits are for a promise that those calls settle; otherwise LATE is a stage
 *   CANCEL    another thread cancels this call
 *   DISMISS   another thread retunes the pool, which dismisses the parked spares
 *   RELEND    a place that is tied up may be lent again, which is the one timer that is kept
 *   SLOW      A runs until the last wait is over, so the place has to be lent again
 *   STALLS    A stalls until LATE has run, with the same result
 */
#define A 1
#define B 2
#define LATE 4
#ifndef QUEUED
#define QUEUED A
#endif
#ifdef PROMISE
#define FOR_PROMISE true
#else
#define FOR_PROMISE false
#endif
#ifdef SECOND
#define WAITS 2
#else
#define WAITS 1
#define SECOND 0
#endif
#define CALLS ((QUEUED) | (((FIRST) | (SECOND)) & LATE))

#define NEWS_OF_CALL 1
#define NEWS_OF_CHANGE 2
#define LOAN_GRANTED 1
#define LOAN_CANCELLED 4
#define LOWEST(set) ((set) & (256 - (set)))

mtype = { in_use, unwanted, tied_up };

/* Sets of calls: those in the FIFO, and those that have each flag. */
byte queue = QUEUED, waiting = (FOR_PROMISE -> 0 : LATE), claimed, settled;
/* The waiter. `start` is the number of its wait, and `exists` says that it is on the stack. */
byte start, awaited;
bool exists, look_again;
#define WOKEN ((settled & awaited) == awaited)
/* Its listener. */
byte wanted, listeners;
bool family_locked, listening;
/* Guarded by the lender's wait slot. There are two spares, so one's rival is 1 - spare. */
bool slot_locked, shown, has_needs, borrows[2], stalled[2], first_dequeued[2];
byte needs_listed, needs_running, first[2], call[2], taken_in[2];
/* The lendings' events. */
bool loan_returned;
byte event[2];
/* Guarded by the executor's lock. */
bool alive[2], parked[2];
byte newest;
/* The ledger. `works_for` is the wait in which a borrower was given the call that it has now. */
byte ran, cancelled, works_for[2];
bool body_returned, outside_call_started;

#define IS_USING_PLACE(s) \
    (borrows[s] && !stalled[s] && (taken_in[s] == start || FOR_PROMISE || needs_running & call[s]))

inline lock_slot() { atomic { !slot_locked -> slot_locked = true } }
inline unlock_slot() { slot_locked = false }

inline raise_look_again() { d_step { assert(exists); look_again = true } }

inline wake_lender() { if :: shown -> raise_look_again() :: else fi }

inline listen(news)
{
    if
    :: wanted == news
    :: atomic { wanted != news && !wanted -> wanted = news } listeners++
    :: atomic { wanted != news && wanted -> wanted = news }
        if :: !news -> listeners-- :: else fi
    fi
}

/* Leaves the call in `task`. The lists `queued` and `later` are one set here. */
inline pick_call(take)
{
    d_step {
        task = LOWEST(needs_listed & ~(claimed | waiting));
        needs_listed = needs_listed & ~(take -> task : 0);
        dequeued = false
    }
#ifdef PROMISE
    d_step {
        task = LOWEST(queue & ~claimed);
        queue = queue & ~(take -> task : 0);
        dequeued = take && task
    }
#endif
}

/* With `may_pick` false, the borrower gets no call. */
inline assign_call(s, may_pick)
{
    if :: may_pick -> pick_call(true) :: else -> task = 0 fi;
    d_step {
        call[s] = task;
        taken_in[s] = start;
        stalled[s] = false;
        works_for[s] = (task -> start : 0);
        assert(exists);
        assert(!task || works_for[1 - s] != start || stalled[1 - s]) /* one borrower at a time */
    }
}

/* Leaves in `won` whether this thread is to run `task`. */
inline claim()
{
#ifdef FAULT_PICK_TAKEN_FOR_CLAIM
    d_step { won = true; claimed = claimed | task; dequeued = false }
#else
    d_step { won = !(claimed & task); claimed = claimed | task; dequeued = false }
#endif
}

inline begin_call()
{
    d_step { assert(!((ran | cancelled) & task)); ran = ran | task; won = false }
}

/* If both spares are on their way to park, the code would start a third. The model waits. */
inline reserve_spare()
{
    d_step {
        parked[0] || parked[1] || !alive[0] || !alive[1];
        spare = (parked[newest] -> newest : (parked[1 - newest] -> 1 - newest : alive[0]));
        parked[spare] = false;
        alive[spare] = true;
        newest = 0
    }
}

inline grant()
{
    lock_slot();
    borrows[spare] = true;
    /* An earlier borrower may have begun to use the place since async__lend unlocked the slot. */
#ifdef FAULT_GRANT_WITHOUT_CHECKING
    assign_call(spare, true);
#else
    assign_call(spare, !IS_USING_PLACE(1 - spare));
#endif
    d_step {
        first[spare] = task; first_dequeued[spare] = dequeued; task = 0; dequeued = false;
        unlock_slot();
        has_lent = true
    }
    d_step { assert(alive[spare]); event[spare] = event[spare] | LOAN_GRANTED; spare = 0 }
}

inline lend()
{
    lock_slot();
    if
    :: IS_USING_PLACE(0) || IS_USING_PLACE(1) -> atomic { place = in_use; unlock_slot() }
    :: else ->
        pick_call(false);
        d_step {
            place = (!task -> unwanted : ((borrows[0] || borrows[1]) && !again -> tied_up : 0));
            task = 0;
            unlock_slot()
        }
        if :: !place -> reserve_spare(); grant(); place = in_use :: else fi
    fi
}

inline search(one)
{
    d_step {
        found_listed = found_listed | (awaited & one & ~claimed);
        found_running = found_running | (awaited & one & claimed & ~settled)
    }
}

inline look()
{
    listen(NEWS_OF_CHANGE);
#ifndef PROMISE
    search(A); search(B); search(LATE);
#endif
    /* publish */
    d_step {
        !slot_locked;
        has_needs = true; needs_listed = found_listed; needs_running = found_running;
        found_listed = 0; found_running = 0
    }
    /* lend_place */
#ifdef FAULT_LISTEN_AFTER_LOOKING
    lend();
    listen((NEWS_OF_CHANGE | (FOR_PROMISE -> NEWS_OF_CALL : 0)));
#else
    listen((NEWS_OF_CHANGE | (FOR_PROMISE -> NEWS_OF_CALL : 0)));
    lend();
#endif
    again = again && place == tied_up;
    if :: place == in_use -> listen(0) :: else fi
}

inline block()
{
    /* async__show */
    d_step { !slot_locked; shown = true }
    d_step { !family_locked; listening = true }
    do
    ::
#ifdef FAULT_CLEAR_AFTER_LOOKING
        look();
        look_again = false;
#else
        look_again = false;
        look();
#endif
        if
        :: WOKEN -> break
        :: !WOKEN && look_again
        :: start < WAITS -> break /* the time is up */
#if defined(RELEND) || defined(SLOW) || defined(STALLS)
        :: place == tied_up -> again = true /* `relend_at` has come */
#endif
        fi;
        place = 0
    od;
    /* async__hide */
    listen(0);
#ifdef FAULT_HIDE_WITHOUT_LOCK
    shown = false;
#else
    d_step { !slot_locked; shown = false }
#endif
#ifdef FAULT_UNLISTEN_WITHOUT_LOCK
    listening = false;
#else
    d_step { !family_locked; listening = false }
#endif
    d_step {
        exists = false; has_needs = false; needs_listed = 0; needs_running = 0;
        look_again = false; again = false; place = 0
    }
}

inline await_borrowers()
{
    do
    :: d_step { !slot_locked; won = borrows[0] || borrows[1]; loan_returned = false }
        if :: won -> loan_returned :: else -> break fi
    od
}

active [2] proctype spare_thread()
{
    byte task;
    bool dequeued, won;
#define me _pid
end_unborn:
    alive[me];
serve_loan:
    event[me];
    d_step {
        assert(borrows[me] && event[me] & LOAN_GRANTED);
        event[me] = 0;
        task = first[me]; dequeued = first_dequeued[me]; first[me] = 0; first_dequeued[me] = false
    }
    do
    ::  /* async__loan_next */
        if :: task -> claim() :: else fi;
        if
        :: won ->
            begin_call();
#if defined(SLOW)
            task != A || body_returned;
#elif defined(STALLS)
            if
            :: task == A -> /* async__loan_set_stalled */
                lock_slot();
                stalled[me] = true;
#ifndef FAULT_STALL_WAKES_NOBODY
                wake_lender();
#endif
                unlock_slot();
                settled & LATE;
                lock_slot(); stalled[me] = false; wake_lender(); unlock_slot()
            :: else
            fi;
#endif
            d_step { assert(!outside_call_started); settled = settled | task; task = 0 }
        :: else -> task = 0
        fi;

        /* next_call_or_return */
        d_step { !slot_locked; slot_locked = true; assert(!outside_call_started) }
        if
        :: shown && has_needs && !IS_USING_PLACE(1 - me) -> assign_call(me, true)
        :: else
        fi;
        if
        :: task -> unlock_slot()
        :: else ->
#ifdef FAULT_WAKE_BEFORE_RETURNING
            wake_lender(); unlock_slot(); lock_slot();
#endif
            d_step { borrows[me] = false; works_for[me] = 0; call[me] = 0; taken_in[me] = 0 }
#ifndef FAULT_WAKE_BEFORE_RETURNING
            wake_lender();
#endif
            d_step { loan_returned = true; unlock_slot() }
            break
        fi
    od;

    /* park */
    event[me] = 0;
    d_step { parked[me] = true; newest = me }
    if
    :: event[me] & LOAN_GRANTED -> goto serve_loan
    :: else /* it has been dismissed, or its stay is over */
    fi;
    atomic {
#ifndef FAULT_DISMISSAL_NOT_CLEARED
        event[me] = event[me] & ~LOAN_CANCELLED;
#endif
        if
#ifndef FAULT_RESERVED_SPARE_RETIRES
        :: !parked[me] -> goto serve_loan
#endif
        :: else -> parked[me] = false; alive[me] = false; event[me] = 0; newest = 0; goto end_unborn
        fi
    }
}

active proctype worker()
{
    byte task, spare, found_listed, found_running;
    bool dequeued, won, again, has_lent;
    mtype place;
    do
    :: d_step { start < WAITS; start++; awaited = (start == 1 -> FIRST : SECOND); exists = true }
        block()
    :: else -> break
    od;
    body_returned = true;
    /* serve */
#ifndef FAULT_BORROWERS_NOT_AWAITED
    if :: has_lent -> await_borrowers() :: else fi;
#endif
    outside_call_started = true;
    /* It runs whatever is left, so a call that was picked and then lost would keep it here. */
    do
    :: d_step { queue; task = LOWEST(queue); queue = queue - task }
        claim();
        if :: won -> begin_call(); settled = settled | task :: else fi
    :: !queue && settled == CALLS -> break
    od;
    assert((ran ^ cancelled) == CALLS)
}

inline announce_queued(news)
{
    if
    :: listeners ->
        atomic { !family_locked -> family_locked = true }
        if
        :: listening -> /* tell */
            d_step { assert(exists); wants = wanted & news }
            if :: wants && queue -> raise_look_again() :: else fi
        :: else
        fi;
        d_step { family_locked = false; wants = 0 }
    :: else
    fi
}

#if CALLS & LATE
active proctype descendant()
{
    byte wants;
    /* async__stage_make_due */
    atomic { waiting = 0; if :: claimed & LATE -> goto done :: else fi }
#ifdef FAULT_ANNOUNCE_BEFORE_PUSH
    announce_queued((FOR_PROMISE -> NEWS_OF_CALL : NEWS_OF_CHANGE));
    queue = queue | LATE;
#else
    queue = queue | LATE;
    announce_queued((FOR_PROMISE -> NEWS_OF_CALL : NEWS_OF_CHANGE));
#endif
done:
    skip
}
#endif

#ifdef CANCEL
active proctype canceller()
{
    if
    :: d_step { !(claimed & CANCEL); claimed = claimed | CANCEL; cancelled = CANCEL }
        settled = settled | CANCEL
    :: claimed & CANCEL
    fi
}
#endif

#ifdef DISMISS
active proctype retune()
{
    d_step {
        event[0] = event[0] | (parked[0] -> LOAN_CANCELLED : 0);
        event[1] = event[1] | (parked[1] -> LOAN_CANCELLED : 0)
    }
}
#endif
