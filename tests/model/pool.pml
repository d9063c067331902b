/*
 * The sleep and wake protocol of runtime/pool/pool.h, pool.c, offer.c, worker.c and thread.c. Most
 * inlines have the name of the function that they follow, and each access to an atomic is a step of
 * its own. Memory is sequentially consistent, as those accesses are.
 *
 * A body returns, or blocks for ever. When nothing more can happen, no task may be left queued
 * beside a parked worker or a vacancy. The queue is a count with no limit, and threads never fail
 * to start. room.pml has the queue's limits, deque.pml the deques, and lend.pml the spare threads.
 *
 *   CORE, MAX      the pool's sizes
 *   EAGER          growth = eager
 *   CORE_TIMEOUT   allow-core-thread-timeout
 *   PRODUCERS      threads that each submit CALLS tasks
 *   SHRINK, CLOSE  another thread lowers both sizes to one, or closes the gate
 */
#ifndef EAGER
#define EAGER false
#endif
/* Threads that have retired may still be passing on the search. */
#if CORE < MAX || defined(CORE_TIMEOUT)
#define SLOTS (MAX + PRODUCERS * CALLS)
#else
#define SLOTS (MAX + 2)
#endif
#ifndef CORE_TIMEOUT
#define CORE_TIMEOUT false
#endif

#define VACANCY 1
#define HANDS_OFF 2
#define NO_SEARCH 8
#define MAY_SHRINK 16
#define NOBODY 255

#define WILLING (EAGER -> max : (core -> core : 1))
#define SHORT_HANDED (threads < WILLING)
#define MAY_TIME_OUT (threads > core || CORE_TIMEOUT)

/* Atomics. */
byte queue, searching, flags = VACANCY | HANDS_OFF | (EAGER -> NO_SEARCH : 0);
bool closed, wake[SLOTS];
/* Guarded by the lock. */
bool locked, handed[SLOTS], in_use[SLOTS], is_parked[SLOTS];
byte core = CORE, max = MAX, threads, parked, stack[MAX];
/* The ledger. */
byte accepted, started, stuck;
hidden byte i;

inline lock() { atomic { !locked -> locked = true } }
inline unlock() { locked = false }

inline update_flags()
{
    flags = (parked || SHORT_HANDED -> VACANCY : 0) | (SHORT_HANDED -> HANDS_OFF : 0) |
           (SHORT_HANDED && EAGER -> NO_SEARCH : 0) | (threads > max -> MAY_SHRINK : 0)
}

inline unpark(who)
{
    d_step {
        i = 0;
        do :: stack[i] != who -> i++ :: else -> break od;
        do :: i + 1 < parked -> stack[i] = stack[i + 1]; i++ :: else -> break od;
        parked--;
        stack[parked] = 0;
        is_parked[who] = false;
        update_flags()
    }
}

inline pick_sleeper(with_task)
{
    d_step {
        roused = stack[parked - 1];
        handed[roused] = with_task;
        searching = searching + !with_task
    }
    unpark(roused)
}

inline raise_roused()
{
    atomic { if :: roused != NOBODY -> wake[roused] = true; roused = NOBODY :: else fi }
}

inline thread_add(with_task)
{
    d_step {
        i = 0;
        do :: in_use[i] -> i++ :: else -> break od;
        searching = searching + !with_task;
        handed[i] = with_task;
        in_use[i] = true
    }
    d_step { threads++; update_flags() }
}

inline pool_wake()
{
    lock();
    if
    :: queue ->
        if
        :: !searching ->
            if
            :: parked -> pick_sleeper(false)
            :: !parked && SHORT_HANDED -> thread_add(false)
            :: else
            fi
        :: else
        fi
    :: else
    fi;
    unlock();
    raise_roused()
}

inline pool_signal()
{
    if
    :: flags & VACANCY -> if :: !searching -> pool_wake() :: else fi
    :: else
    fi
}

inline retune()
{
    update_flags();
    do :: parked -> pick_sleeper(false); raise_roused() :: else -> break od;
    if :: SHORT_HANDED && queue -> thread_add(false) :: else fi
}

inline push()
{
    atomic { if :: !closed -> queue++; accepted++; queued = true :: else fi }
}

inline place()
{
    if
    :: closed
    :: !closed && EAGER && parked && threads >= core && !queue -> accepted++; pick_sleeper(true)
    :: else ->
        if
        :: SHORT_HANDED -> accepted++; thread_add(true)
        :: else -> push()
        fi
    fi
}

active [PRODUCERS] proctype producer()
{
    byte left = CALLS, roused = NOBODY;
    bool queued;
    do
    :: atomic { left -> left--; queued = false }
#ifdef FAULT_SIGNAL_BEFORE_PUSH
        pool_signal();
#endif
        if
        :: flags & HANDS_OFF -> lock(); place(); unlock(); raise_roused()
        :: else -> push()
        fi;
#ifndef FAULT_SIGNAL_BEFORE_PUSH
        if :: queued -> pool_signal() :: else fi
#endif
    :: else -> break
    od
}

inline stop_searching()
{
    d_step { last = is_searching && searching == 1; searching = searching - is_searching; is_searching = false }
}

inline retire_if_due(idle, expired)
{
    if
    :: threads > max || (idle && !queue && (closed || (expired && MAY_TIME_OUT))) ->
        d_step { leaving = true; threads--; update_flags() }
#ifndef FAULT_NO_RETUNE_ON_RETIRING
        if :: closed -> retune() :: else fi
#endif
    :: else
    fi
}

/* work_remains, and the signal that follows it. */
inline last_look()
{
    if :: queue -> pool_signal() :: else fi
}

active [SLOTS] proctype worker()
{
    byte me = _pid - PRODUCERS, roused = NOBODY, seen;
    bool is_searching, last, leaving, timed;
end_unborn:
    atomic { in_use[me] -> leaving = false }
woken:
    atomic {
        if
        :: handed[me] -> handed[me] = false; goto serve
        :: else -> is_searching = true
        fi
    }
next_task:
    seen = flags;
    if
    :: seen & MAY_SHRINK ->
        lock(); retire_if_due(false, false); unlock();
        if :: leaving -> goto pass_on_search :: else fi
    :: else
    fi;
    if
    :: atomic { queue -> queue--; seen = 0 }
        stop_searching();
#ifndef FAULT_LAST_SEARCHER_WAKES_NOBODY
        if :: last && flags & VACANCY -> last = false; last_look() :: else -> last = false fi;
#endif
        goto serve
    :: atomic { !queue && !(seen & NO_SEARCH) } /* it spins on */
        atomic {
            if :: !is_searching && seen & VACANCY -> is_searching = true; searching++ :: else fi;
            seen = 0
        }
        goto next_task
    :: atomic { !queue -> seen = 0 }
    fi;

    /* park */
    lock();
    retire_if_due(true, false);
    if :: leaving -> unlock(); goto pass_on_search :: else fi;
    d_step {
        wake[me] = false;
        stack[parked] = me;
        parked++;
        is_parked[me] = true;
        update_flags();
        timed = MAY_TIME_OUT
    }
    unlock();
#if defined(FAULT_LOOK_WHILE_SEARCHING)
    last_look();
    stop_searching();
#elif defined(FAULT_NO_LAST_LOOK)
    stop_searching();
#else
    stop_searching();
    last = false;
    last_look();
#endif
end_asleep:
    if
    :: atomic { wake[me] -> timed = false }
    :: atomic { timed && !wake[me] -> timed = false }
        lock();
        if
        :: is_parked[me] ->
            unpark(me);
            retire_if_due(true, true);
            unlock();
            if :: leaving -> goto pass_on_search :: else -> goto next_task fi
        :: else -> unlock(); wake[me]
        fi
    fi;
    goto woken;

serve:
    if
    :: started++; goto next_task
    :: atomic { started++; stuck++ }
    fi;
end_stuck:
    false;

pass_on_search:
    stop_searching();
    last = false;
#ifndef FAULT_SEARCH_NOT_PASSED_ON
    last_look();
#endif
    atomic { in_use[me] = false; wake[me] = false; goto end_unborn }
}

#if defined(SHRINK) || defined(CLOSE)
active proctype operator()
{
    byte roused = NOBODY;
    lock();
#ifdef SHRINK
    d_step { core = 1; max = 1 }
#else
    closed = true;
#endif
    retune();
    unlock()
}
#endif

active proctype audit()
{
    timeout;
    assert(!locked && searching == 0);
    assert(accepted == started + queue);
    assert(threads == parked + stuck);
    assert(queue == 0 || (parked == 0 && !SHORT_HANDED)); /* no lost wake-up */
    assert(!closed || stuck || threads == 0)              /* a shutdown ends */
}
