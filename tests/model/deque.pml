/*
 * Forks that stay on their owner's stack: include/asyncgen/stub.h, runtime/api/stubs.c, and
 * runtime/forkjoin/deque.c, forkjoin.c and join.c. Each inline has the name of the function that it
 * follows, and each atomic access is one step.
 *
 * The owner's stores to `newest` go through a store buffer, so its next load of `attention` may
 * overtake them. The buffer drains at any time, and must drain when the owner takes a lock or
 * another thread calls async__barrier. All other memory is sequentially consistent.
 *
 * One worker runs a body that forks, and joins in any order. The other workers steal and sleep.
 * Any body may block for ever. When nothing more can happen, no fork may be left unstarted beside
 * a parked worker.
 *
 * A section under the pool's lock is one step, since pool.pml checks those. Left out are forks by
 * a stolen call, a joiner that steals, a sleeper that skips the barrier because every worker is
 * idle, a barrier that fails, and a want of memory.
 *
 *   THIEVES  the number of other workers
 *   FORKS    the most forks that the body makes, up to 4
 *   RECORDS  the most that are unjoined at once, 2 or 3; a record's place is used again
 */
#define ATTEND_SUBMIT 1
#define ATTEND_THIEF 2
#define ATTEND_SLEEPER 4
#define UNSET 255

/* Records are numbered from 1. A fork, and its task, is a bit; a later fork has a higher one. */
byte newest, attention = ATTEND_SUBMIT;
byte older[RECORDS + 1], task_of[RECORDS + 1];
byte fork_of[RECORDS + 1]; /* 0 once it has been joined */
byte buffer[2 * FORKS], buffered;
/* Guarded by the deque's lock. `ring` is a set of tasks. */
bool locked;
byte ring, floor;
byte claimed, settled;
/* The pool. `roused` counts the workers that have been picked but have not yet woken. */
byte searching, parked, roused;
/* The ledger. */
byte forked, ran;
hidden byte i;

#define OWN_NEWEST (buffered -> buffer[buffered - 1] : newest)
#define HAS_RECORDS (!(attention & (ATTEND_SUBMIT | ATTEND_THIEF)) && newest)
#define OLDEST (ring & (256 - ring))
#define YOUNGEST (ring & 8 -> 8 : (ring & 4 -> 4 : (ring & 2 -> 2 : ring)))

inline store_newest(value) { d_step { buffer[buffered] = value; buffered++ } }

inline drain()
{
    newest = OWN_NEWEST;
    do :: buffered -> buffered--; buffer[buffered] = 0 :: else -> break od;
    skip
}

inline barrier() { d_step { drain() } }
inline lock() { atomic { !locked -> locked = true } }
inline lock_as_owner() { d_step { !locked; locked = true; drain() } }
inline unlock() { locked = false }

inline pool_signal()
{
    if
    :: parked -> /* async__pool_wake */
        if
        :: !searching ->
            d_step { if :: parked && !searching -> parked--; roused++; searching++ :: else fi }
        :: else
        fi
    :: else
    fi
}

/* From `at` down to `bottom`. */
inline promote(bottom)
{
    do
    :: d_step {
            at != bottom;
            assert(at && fork_of[at]); /* the record is still on the stack */
            assert(task_of[at] == UNSET);
            task_of[at] = fork_of[at];
            made = made | fork_of[at];
            at = older[at]
        }
    :: at == bottom -> break
    od;
    atomic { ring = ring | made; made = 0; at = 0 }
}

/* async__fork_join_publish */
inline publish(joining)
{
    lock_as_owner();
    if
    :: joining && joining == floor
    :: else ->
        d_step { task_of[joining] = 0; at = newest }
#ifdef FAULT_PUBLISH_IGNORES_FLOOR
        promote(0)
#else
        promote(floor)
#endif
    fi;
    d_step { newest = 0; floor = 0 }
    attention = attention & ATTEND_SUBMIT;
    unlock();
#ifdef FAULT_SIGNAL_ONLY_IF_QUEUED
    if :: ring -> pool_signal() :: else fi
#else
    pool_signal()
#endif
}

inline run_body(fork)
{
    d_step { assert(!(ran & fork)); ran = ran | fork }
    if :: skip :: skip -> goto end_stuck fi
}

inline claim_and_run(task)
{
    if
    :: d_step { !(claimed & task); claimed = claimed | task }
        run_body(task);
        settled = settled | task
    :: claimed & task
    fi
}

inline stub_fork()
{
    d_step {
        fork_of[record] = forked + 1;
        forked = 2 * forked + 1;
        task_of[record] = UNSET;
        older[record] = OWN_NEWEST
    }
    store_newest(record);
    if :: attention -> publish(0) :: else fi
}

/* The wait of async_stub_join_slowly, which begins with run_if_queued. */
inline fork_join_wait(task)
{
    do
    :: !(claimed & task) ->
        /* async__deque_pop_if */
        d_step {
            !locked;
            drain();
            popped = (YOUNGEST & (task | claimed));
            ring = ring - popped
        }
        if
        :: popped && popped != task -> popped = 0
        :: else -> popped = 0; claim_and_run(task)
        fi
    :: else -> break
    od;
end_joining:
    settled & task
}

inline end_record() { fork_of[record] = 0; task_of[record] = 0; older[record] = 0 }

inline stub_join()
{
    if
    :: OWN_NEWEST != record -> if :: OWN_NEWEST -> publish(0) :: else fi
    :: else ->
#ifdef FAULT_LOOK_BEFORE_UNLINKING
        if
        :: attention -> store_newest(older[record]); publish(record)
        :: else -> store_newest(older[record]); goto run_here
        fi
#else
        store_newest(older[record]);
        if :: attention -> publish(record) :: else -> goto run_here fi
#endif
    fi;
    assert(task_of[record] != UNSET);
    if
    :: task_of[record] ->
        fork_join_wait(task_of[record]);
        d_step { end_record() }
    :: else ->
run_here:
        atomic { popped = fork_of[record]; end_record() }
        run_body(popped);
        popped = 0
    fi
}

active proctype owner()
{
    byte record, at, made, popped;
    /* async__deque_allow_records */
    lock_as_owner();
#ifdef FAULT_FIRST_FORK_WAKES_NOBODY
    attention = 0;
#else
    attention = ATTEND_SLEEPER;
#endif
    unlock();
    do
    :: d_step {
            forked + 1 < 1 << FORKS && (!fork_of[1] || !fork_of[2] || !fork_of[RECORDS]);
            record = (!fork_of[1] -> 1 : (!fork_of[2] -> 2 : RECORDS))
        }
        stub_fork();
        record = 0
    :: atomic {
            if
            :: fork_of[1] -> record = 1
            :: fork_of[2] -> record = 2
            :: RECORDS > 2 && fork_of[RECORDS] -> record = RECORDS
            fi
        }
        stub_join();
        record = 0
    :: d_step { !fork_of[1] && !fork_of[2] && !fork_of[RECORDS]; assert(ran == forked) } break
    :: skip -> break
    od;
end_stuck:
    false
}

active proctype store_buffer()
{
end:
    do
    :: d_step {
            buffered;
            newest = buffer[0];
            buffered--;
            i = 0;
            do :: i < buffered -> buffer[i] = buffer[i + 1]; i++ :: else -> break od;
            buffer[buffered] = 0
        }
    od
}

inline take_records()
{
    if
    :: !ring && HAS_RECORDS ->
        attention = attention | ATTEND_THIEF;
#ifndef FAULT_THIEF_SKIPS_BARRIER
        barrier();
#endif
        d_step { floor = newest; at = floor }
        promote(0)
    :: else
    fi
}

inline stop_searching()
{
    d_step {
        last = is_searching && searching == 1;
        searching = searching - is_searching;
        is_searching = false
    }
}

active [THIEVES] proctype thief()
{
    byte at, made, task;
    bool is_searching, last;
next_task:
    /* async__deque_steal */
    lock();
    take_records();
    d_step { task = OLDEST; ring = ring - task; unlock() }
    if
    :: task ->
        stop_searching();
        if :: last -> last = false; pool_signal() :: else fi;
        claim_and_run(task);
        task = 0;
        goto next_task
    :: d_step { !task && !is_searching && parked; is_searching = true; searching++ } goto next_task
    :: !task
    fi;

    /* park */
    parked++;
    stop_searching();
    /* has_any, and async__deque_request_wake */
    d_step {
        !locked;
        last = !(attention & ATTEND_SUBMIT);
#ifndef FAULT_NO_REQUEST_TO_WAKE
        attention = attention | (last -> ATTEND_SLEEPER : 0)
#endif
    }
#ifndef FAULT_SLEEPER_SKIPS_BARRIER
    if :: last -> barrier() :: else fi;
#endif
    d_step { !locked; last = HAS_RECORDS }
    if :: last || ring -> last = false; pool_signal() :: else fi;
end_asleep:
    d_step { roused; roused--; is_searching = true }
    goto next_task;
end_stuck:
    false
}

active proctype audit()
{
    timeout;
    assert(!locked && !searching);
    assert(ran == forked || !parked) /* no fork has only sleeping workers */
}
