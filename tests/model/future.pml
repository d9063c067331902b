/*
 * One future of runtime/future/future.h and future.c, with the claims of executor/claim.c and
 * cancel.c, the wait of wait/wait.c and the hand-over of submit/chain.c. Most inlines have the name
 * of the function that they follow. Each atomic access is one step, as is a compare-and-swap loop;
 * memory is sequentially consistent.
 *
 * Its executor runs it, while one thread waits with or without a limit, one adds a stage and may
 * cancel that, and one cancels it, pins it, or reaches it by pinning the stage. Each has a
 * reference. The abandonment of a promise is left out, and adoption.pml has ADOPTING.
 *
 *   STAGE  it is born WAITING and with HAS_LINKS, as a stage or a delayed call is
 */
#ifndef STAGE
#define STAGE false
#endif
#define SLEEPER 1
#define NODE 2

mtype = { none, success, failure, cancellation };

/* `state` */
bool settled, claimed, started, pinned, link_reference, waiting = STAGE, has_links = STAGE;
byte references = 4;
/* `links`. A success leaves the outcome at none. */
bool links_locked, links_closed, links_chained;
byte links;
mtype outcome = none;

bool sleeper_exists, woken, node_claimed, node_pinned, stays_listed;
/* The ledger. */
bool destroyed, running, never_starts;
byte runs, settlings, node_link_ends;
mtype truth = none;

/* Every access goes through this. */
#define TOUCH(action) d_step { assert(!destroyed); action }
#define WHEN(condition, action) d_step { condition; assert(!destroyed); action }

inline destroy()
{
    TOUCH(assert(settled); destroyed = true)
}

inline drop_reference()
{
    TOUCH(flag = references < 2);
    if :: !flag -> TOUCH(flag = references < 2; references--) :: else fi;
    if :: flag -> destroy() :: else fi
}

/* What a reader finds once it has seen the future settled. */
inline read_outcome()
{
    TOUCH(assert(!running && truth == (links_closed && outcome != none -> outcome : success)))
}

inline lock_links()
{
    WHEN(!links_locked, flag = !links_closed; links_locked = flag; links_chained = false)
}

inline close_links(result)
{
#ifdef FAULT_CLOSE_IGNORES_LOCK
    TOUCH(due = links; links = 0; links_closed = true; outcome = result)
#else
    WHEN(!links_locked, assert(!links_closed); due = links; links = 0; links_closed = true; outcome = result)
#endif
}

/* Leaves in `flag` whether it is listed. */
inline link_attach(link)
{
    TOUCH(flag = !settled);
    if
    :: flag ->
        TOUCH(flag = !settled;
              if
              :: flag && !has_links ->
                  has_links = true;
                  link_reference = true;
                  references++
              :: else
              fi)
    :: else
    fi;
    if
    :: flag ->
        lock_links();
        if
        :: flag -> TOUCH(links = links | link; links_locked = false)
        :: else ->
#ifndef FAULT_CLOSED_TAKEN_FOR_SETTLED
            WHEN(settled, skip)
#else
            skip
#endif
        fi
    :: else
    fi
}

/* Leaves in `flag` whether it was in time. */
inline link_detach(link)
{
    lock_links();
    if
    :: flag -> TOUCH(assert(links & link); links = links - link; links_locked = false)
    :: else
    fi
}

/* Whoever claims the stage lets its input go. */
inline node_claim()
{
    d_step { node_claimed || !node_pinned; flag = !node_claimed; node_claimed = true }
}

inline fire_node()
{
    node_link_ends++;
    node_claim();
    if :: flag -> TOUCH(assert(settled)); read_outcome(); drop_reference() :: else fi
}

inline fire_links()
{
    if :: due & SLEEPER -> d_step { assert(sleeper_exists); woken = true } :: else fi;
    if :: due & NODE -> fire_node() :: else fi
}

inline settle(result)
{
    TOUCH(settlings++; slowly = result != none || has_links; seen = link_reference);
    if
    :: slowly ->
#ifndef FAULT_SETTLE_BEFORE_OUTCOME
        close_links(result);
#endif
        TOUCH(late = link_reference != seen; flag = references < 2 + seen;
              settled = true; references = references - 1 - seen);
#ifdef FAULT_SETTLE_BEFORE_OUTCOME
        if :: !flag -> close_links(result) :: else fi;
#endif
#ifdef FAULT_LATE_REFERENCE_KEPT
        late = false;
#endif
        if :: late -> drop_reference() :: !late && flag -> destroy() :: else fi;
        fire_links()
    :: else ->
        TOUCH(late = link_reference; flag = references < 2; settled = true; references--);
        if
        :: late ->
#if defined(FAULT_LATE_LINK_NOT_FIRED)
            drop_reference()
#elif defined(FAULT_RELEASE_BEFORE_CLOSING)
            drop_reference(); close_links(none); fire_links()
#else
            close_links(none); drop_reference(); fire_links()
#endif
        :: !late && flag -> destroy()
        :: else
        fi
    fi
}

/* A stage of a chain settles with plain stores, if nobody else can be looking. */
inline hand_over()
{
    TOUCH(flag = links_chained);
    /* Only the link's reference keeps the successor alive. */
    if :: flag -> assert(node_link_ends == 0); node_claim() :: else fi;
    if
    :: flag ->
#ifndef FAULT_HAND_OVER_WITHOUT_COUNT
        TOUCH(flag = references == 2);
#endif
        if
        :: flag ->
            TOUCH(settlings++; links = 0; links_closed = true);
            TOUCH(settled = true; references = 1)
        :: else -> link_detach(NODE); settle(none)
        fi;
        node_link_ends++;
        drop_reference()
    :: else -> settle(none)
    fi
}

/* Leaves in `flag` whether it has won. */
inline claim(to_run)
{
#ifdef FAULT_CLAIM_IS_NOT_ATOMIC
    WHEN(claimed || !pinned, flag = !claimed);
    TOUCH(claimed = true; started = started || (flag && to_run))
#else
    WHEN(claimed || !pinned, flag = !claimed; claimed = true; started = started || (flag && to_run))
#endif
}

#define LOCALS bool flag, slowly, seen, late; byte due

active proctype executor()
{
    LOCALS;
    /* async__stage_make_due */
    WHEN(claimed || !pinned, waiting = waiting && claimed);
    claim(true);
    if
    :: flag ->
        d_step { assert(!waiting); runs++; running = true }
        if
        :: d_step { truth = success; running = false } settle(none)
        :: d_step { STAGE; truth = success; running = false } hand_over()
        :: d_step { truth = failure; running = false } settle(failure)
        fi
    :: else -> drop_reference()
    fi
}

active proctype waiter()
{
    bool flag;
    sleeper_exists = true;
    link_attach(SLEEPER);
    if
    :: flag ->
        if
        :: skip -> woken
        :: skip -> /* the time is up */
            link_detach(SLEEPER); /* async__sleeper_detach */
            if
            :: flag -> sleeper_exists = false; goto release
            :: else ->
#ifndef FAULT_SLEEPER_LEAVES_EARLY
                woken
#else
                WHEN(settled, skip)
#endif
            fi
        fi
    :: else
    fi;
    sleeper_exists = false;
    TOUCH(assert(settled));
    read_outcome();
release:
    drop_reference()
}

active proctype stager()
{
    bool flag;
    /* follow_as_successor, or the first step of link_follow */
    if :: STAGE -> stays_listed = true :: skip fi;
    TOUCH(flag = STAGE && !links && !links_locked && !links_closed;
          links = links | (flag -> NODE : 0);
          stays_listed = stays_listed && flag;
          links_chained = stays_listed);
    if :: !flag -> link_attach(NODE) :: else fi;
    if :: !flag -> fire_node() :: else fi;
    if
    :: skip
    :: node_claim(); /* the stage is cancelled: async__node_let_go */
        if
        :: flag ->
#ifdef FAULT_SUCCESSOR_DETACHES
            stays_listed = false;
#endif
            TOUCH(flag = !settled && !stays_listed);
            if :: flag -> link_detach(NODE); node_link_ends = node_link_ends + flag :: else fi;
            drop_reference()
        :: else
        fi
    fi
}

active proctype canceller()
{
    LOCALS;
    if
    :: skip -> /* cancel_one */
        TOUCH(flag = !settled);
        if :: flag -> claim(false) :: else fi;
        if
        :: flag ->
            TOUCH(references++; truth = cancellation; never_starts = true);
            settle(cancellation)
        :: else -> TOUCH(never_starts = !started)
        fi
    :: skip -> /* async__future_pin */
        TOUCH(pinned = !claimed; flag = pinned);
        if :: flag -> TOUCH(assert(!claimed); pinned = false) :: else fi
    :: skip -> /* next_input in wait/search.c, or push_inputs in forkjoin/join.c */
        drop_reference();
        d_step { node_pinned = !node_claimed; flag = node_pinned }
        if :: flag -> TOUCH(references++); node_pinned = false :: else -> goto done fi
    fi;
    drop_reference();
done:
    skip
}

/* A thread that is left blocked is an invalid end state. */
active proctype audit()
{
    timeout;
    assert(settlings == 1 && destroyed);
    assert(runs == !never_starts);
    assert(node_link_ends == 1)
}
