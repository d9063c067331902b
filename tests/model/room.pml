/*
 * Waiting for room: runtime/submit/room.c and admit.c, executor/queue.c and claim.c, and
 * pool/offer.c and worker.c. Each inline has the name of the function that it follows. Each atomic
 * access is one step, as is a section under the line's lock; memory is sequentially consistent.
 *
 * The workers start out busy, and each submitter makes one call. A submitter tries again only
 * when it is woken or its time is up. A body returns or blocks for ever, so that a later pop cannot
 * make up for a lost wake-up. When nothing more can happen, each submitter must have got in, failed
 * or timed out, unless there really is no room for it.
 *
 * The sum of the charges is read in one step, as are the FIFO's size and the count of delayed calls
 * together. A parked worker wakes whenever the FIFO has an entry, which pool.pml justifies. Left
 * out are a pool that grows or shrinks, a change of limits, sweeps, side queues, and
 * `memory_is_tight`, which is taken as set.
 *
 *   CAPACITY, WORKERS  the pool's sizes
 *   IDLE               the workers start out parked
 *   FILLED             how many calls are queued at the start
 *   PLAIN, LATER       how many submitters make a plain call, and how many are `for_later`
 *   MEMORY             queue-memory in units of SMALL_TASK; every call is then charged CHARGE more
 *   DELAYED            how many delayed calls there are at the start; each may fall due
 *   TIMEOUT            the first submitter has a block timeout
 *   MISHAPS            the first submitter may fail, or be told to overflow the queue
 *   CANCEL             another thread cancels the call that is queued last at the start
 */
#ifndef WORKERS
#define WORKERS 1
#endif
#ifndef FILLED
#define FILLED CAPACITY
#endif
#ifndef IDLE
#define IDLE false
#endif
#ifndef LATER
#define LATER 0
#endif
#ifndef DELAYED
#define DELAYED 0
#endif
#ifndef MEMORY
#define MEMORY 99
#define CHARGE 0
#elif !defined(CHARGE)
#define CHARGE 1
#endif
#define SUBMITTERS (PLAIN + LATER)
#define IS_FOR_LATER(submitter) (submitter >= PLAIN)
#define NOBODY 255
#define UNBOUNDED 255

mtype = { accepted, rejected, failed, wait_woken, wait_goes_on, wait_overflows };

/* Atomics. `victim` is the place in the FIFO, from 1, of the call that may be cancelled. */
byte size = FILLED, delayed = DELAYED, charges = CHARGE * (FILLED + DELAYED);
byte busy = (IDLE -> 0 : WORKERS);
short dead;
#ifdef CANCEL
byte victim = FILLED;
#else
byte victim;
#endif
bool victim_claimed, event[SUBMITTERS];
/* Guarded by the line's lock. */
byte line[SUBMITTERS], line_length;
bool listed[SUBMITTERS];
/* Guarded by the executor's lock. `handed` counts the workers that have been picked for a call. */
bool locked;
byte parked = (IDLE -> WORKERS : 0), handed;
/* The ledger. */
bool asleep[SUBMITTERS];
byte finished;
hidden byte i, j, plain_one, later_one;

#define LOCALS byte length, bytes; bool lacks
#define WITHOUT_DEAD(entries) (entries > dead -> entries - dead : 0)
#define LACKS(length, bytes, count_delayed) \
    ((length || (count_delayed && delayed)) && bytes + length + delayed + 1 > MEMORY)

inline lock() { atomic { !locked -> locked = true } }
inline unlock() { locked = false }

/* Sets `result` to an expression of `length`. Only a cancel makes `dead` worth a step. */
inline with_length(result, expression)
{
#ifdef CANCEL
    length = size;
    d_step { length = WITHOUT_DEAD(length); result = expression; length = 0; bytes = 0 }
#else
    d_step { length = size; result = expression; length = 0; bytes = 0 }
#endif
}

inline lacks_memory(count_delayed)
{
#if CHARGE
    bytes = charges;
    with_length(lacks, LACKS(length, bytes, count_delayed))
#else
    lacks = false
#endif
}

inline unlist(who)
{
    i = 0;
    do :: line[i] != who -> i++ :: else -> break od;
    do :: i + 1 < line_length -> line[i] = line[i + 1]; i++ :: else -> break od;
    line_length--;
    line[line_length] = 0;
    listed[who] = false
}

/*
 * The two sorts of submitter need different things, so one that is refused says nothing about the
 * other sort. This wakes the one of each sort that has waited longest.
 */
inline wake_line(all)
{
    d_step {
        plain_one = NOBODY;
        later_one = NOBODY;
        j = line_length;
        do
        :: j ->
            j--;
            if :: IS_FOR_LATER(line[j]) -> later_one = line[j] :: else -> plain_one = line[j] fi
        :: else -> break
        od;
#ifdef FAULT_ONE_WAKE_FOR_BOTH_SORTS
        plain_one = line[0];
        later_one = NOBODY;
#endif
        do
        :: j < SUBMITTERS ->
            if
            :: listed[j] && (all || j == plain_one || j == later_one) -> unlist(j); event[j] = true
            :: else
            fi;
            j++
        :: else -> break
        od;
        lacks = false
    }
}

inline made_room()
{
    with_length(lacks, (length > CAPACITY));
#if CHARGE
    if :: !lacks -> lacks_memory(false) :: else fi;
#endif
    if
    :: d_step { lacks; lacks = false }
    :: !lacks ->
#if CHARGE && (LATER || DELAYED) /* otherwise the answer makes no difference */
        lacks_memory(true);
#endif
        wake_line(lacks)
    fi
}

inline note_room() { if :: line_length -> made_room() :: else fi }

inline discharge()
{
#if CHARGE
    charges = charges - CHARGE;
#ifndef FAULT_DISCHARGE_WAKES_NOBODY
    note_room()
#endif
#else
    skip
#endif
}

inline fifo_push(limit)
{
    d_step {
        answer = (size < limit -> accepted : rejected);
        size = size + (size < limit);
        length = 0
    }
}

inline queue_push()
{
    lacks_memory(false);
    if
    :: atomic { lacks -> lacks = false; answer = rejected }
    :: else ->
        fifo_push(CAPACITY);
#if defined(CANCEL) && !defined(FAULT_DEAD_ENTRIES_COUNT)
        if
        :: answer == rejected && CAPACITY ->
            length = (dead > 0 -> dead : 0);
            if :: length -> fifo_push(CAPACITY + length) :: else fi
        :: else
        fi
#endif
    fi
}

inline place()
{
    if
    :: CAPACITY == 0 && parked && !size -> d_step { parked--; handed++; busy++; answer = accepted }
    :: else ->
        queue_push();
#ifdef TIMEOUT
        if
        :: answer == rejected -> /* POOL_MAY_REFUSE */
            lacks_memory(false);
            if /* has_free_worker */
            :: !lacks && busy < WORKERS && WITHOUT_DEAD(size) < CAPACITY + WORKERS - busy ->
                fifo_push(UNBOUNDED)
            :: else -> lacks = false
            fi
        :: else
        fi
#endif
    fi
}

inline pool_offer()
{
#if CAPACITY == 0
    lock(); place(); unlock()
#else
    queue_push();
#ifdef TIMEOUT
    if :: answer == rejected -> lock(); place(); unlock() :: else fi
#endif
#endif
}

inline try_to_pass()
{
    with_length(lacks, (length > CAPACITY));
#if CHARGE
    if :: !lacks -> lacks_memory(true) :: else fi;
#endif
    d_step { answer = (lacks -> rejected : accepted); lacks = false }
}

inline attempt()
{
    answer = 0;
    if
#if LATER
    :: IS_FOR_LATER(_pid) -> try_to_pass()
#endif
    :: !IS_FOR_LATER(_pid) -> pool_offer()
#ifdef MISHAPS
    :: _pid == 0 -> answer = failed
#endif
    fi
}

inline join_line()
{
    d_step { line[line_length] = _pid; line_length++; listed[_pid] = true }
}

inline block_for_room()
{
#ifdef FAULT_TRY_BEFORE_JOINING
    attempt();
    join_line();
#else
    join_line();
    attempt();
#endif
    if
    :: atomic { answer == rejected -> asleep[_pid] = true }
end_asleep:
        atomic {
            if
            :: event[_pid] -> ending = wait_woken
#ifdef TIMEOUT
            :: _pid == 0 -> ending = (event[_pid] -> wait_woken : wait_goes_on); late = true
#endif
#ifdef MISHAPS
            :: _pid == 0 -> ending = wait_overflows
#endif
            fi;
            asleep[_pid] = false
        }
    :: else -> ending = wait_goes_on
    fi;
    /* async__queue_leave_line */
    d_step {
        woken = !listed[_pid];
        if :: !woken -> unlist(_pid) :: else fi;
        event[_pid] = false
    }
    if
    :: answer == rejected && ending == wait_overflows -> fifo_push(UNBOUNDED)
    :: answer == rejected && ending != wait_overflows -> attempt()
    :: else
    fi;
    if
    :: d_step { woken && answer != rejected; woken = false }
#ifdef FAULT_WAKE_NEVER_PASSED_ON
        goto kept;
#endif
        if
        :: answer == failed
#ifndef FAULT_FOR_LATER_KEEPS_WAKE
        :: IS_FOR_LATER(_pid)
#endif
        :: ending != wait_woken
#ifndef FAULT_HAND_OFF_KEEPS_WAKE
        :: CAPACITY == 0 /* the queue's length says nothing about parked workers */
#endif
        :: else ->
#ifdef FAULT_SPARE_ROOM_KEEPS_WAKE
            goto kept;
#endif
            with_length(lacks, (length >= CAPACITY));
            if :: d_step { lacks; lacks = false } goto kept :: !lacks fi
        fi;
        ending = 0;
        note_room()
    :: !woken || answer == rejected
    fi;
kept:
    atomic { woken = false; ending = 0 }
}

/* A try before joining the line changes nothing if it fails. One submitter may make one. */
active [SUBMITTERS] proctype submitter()
{
    LOCALS;
    mtype answer, ending;
    bool woken, late;
    d_step { charges = charges + CHARGE; answer = rejected }
    if :: _pid == PLAIN - 1 -> attempt() :: skip fi;
    do :: answer == rejected && !late -> block_for_room() :: else -> break od;
    if
    :: answer != accepted -> discharge() /* async__refuse */
    :: answer == accepted && IS_FOR_LATER(_pid) -> delayed++
    :: else
    fi;
    d_step { finished++; answer = 0; late = false }
}

active [WORKERS] proctype worker()
{
    LOCALS;
    bool has_victim;
    if :: IDLE -> goto end_parked :: else fi;
serve:
    if :: busy-- :: skip -> goto end_stuck fi;
next_task:
    if
    :: d_step { size; size--; has_victim = victim == 1; victim = (victim -> victim - 1 : 0) }
        busy++;
#ifndef FAULT_POP_WAKES_NOBODY
        note_room();
#endif
        /* async__claim_dequeued */
        if
        :: d_step { has_victim && victim_claimed; has_victim = false }
            dead--;
            busy--;
            goto next_task
        :: d_step {
                !(has_victim && victim_claimed);
                victim_claimed = victim_claimed || has_victim;
                has_victim = false
            }
            discharge();
            goto serve
        fi
    :: !size
    fi;
    /* list_as_parked */
    lock();
    parked++;
#ifndef FAULT_PARKING_WAKES_NOBODY
    wake_line(false);
#endif
    unlock();
end_parked:
    if
    :: d_step { handed; handed-- } discharge(); goto serve
    :: d_step { !locked && parked && size; parked-- } goto next_task
    fi;
end_stuck:
    false
}

#if DELAYED
/* As expire in time/delay.c. A delayed call may also stay with its timer for ever. */
active [DELAYED] proctype timer()
{
    LOCALS;
    if :: skip :: size++; delayed--; note_room() fi
}
#endif

#ifdef CANCEL
/* async__claim_in_queue */
active proctype canceller()
{
    LOCALS;
    if
    :: d_step { !victim_claimed; victim_claimed = true }
        discharge();
#ifdef FAULT_CANCEL_WAKES_TOO_SOON
        note_room();
        dead++
#else
        dead++;
        note_room()
#endif
    :: victim_claimed
    fi
}
#endif

#define LIVE WITHOUT_DEAD(size)
#define HAS_ROOM(s) \
    (IS_FOR_LATER(s) -> LIVE <= CAPACITY && !LACKS(LIVE, charges, true) \
                      : parked || (LIVE < CAPACITY && !LACKS(LIVE, charges, false)))

active proctype audit()
{
    byte s;
    bool left_waiting;
    atomic {
        timeout;
        do
        :: s < SUBMITTERS ->
            left_waiting = left_waiting || (asleep[s] && HAS_ROOM(s));
            assert(asleep[s] == listed[s]);
            s++
        :: else -> break
        od;
        assert(!left_waiting); /* no lost wake-up */
        assert(finished + line_length == SUBMITTERS && !locked);
        assert(dead == (victim && victim_claimed))
    }
}
