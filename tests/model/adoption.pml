/*
 * Bodies that return futures: runtime/task/adoption.c, with async__link_take_sole of
 * future/future.c and the cancel of executor/cancel.c. Each inline has the name of the function
 * that it follows. Each atomic access is one step, as is a compare-and-swap loop; memory is
 * sequentially consistent.
 *
 * The body of each future makes the next one and returns it, and that of the last returns a value.
 * Each runs on its own thread. The program holds the first, and may cancel it. No future may be
 * touched once it is freed, each must be freed, and a cancel must reach the innermost call.
 *
 * Every future is born with HAS_LINKS and has at most one link, since future.pml checks the rest.
 * A waiter's search pins and follows a link as the cancel does, and is left out. So are loans,
 * scopes and the count of holders, which means that here a cancel flows into a shared future too.
 *
 *   LAST    the number of the last future, counting from 0
 *   HELD    the program holds this future too, and may cancel it in place of the first
 */
#define COUNT (LAST + 1)
#define NONE 255
#ifndef HELD
#define HELD 0
#endif

/* `state` */
bool settled[COUNT], claimed[COUNT], adopting[COUNT], pinned[COUNT], cancel_requested[COUNT];
byte references[COUNT];
/* `links`, as the owner of its one link, and the input of the future's own link. */
bool links_locked[COUNT], links_closed[COUNT];
byte adopter[COUNT] = NONE, input[COUNT] = NONE;
/* The ledger. A cancel has arrived if it stops a call, flags the last, or finds the work over. */
bool alive[COUNT], first_settled, work_is_over, cancel_called, cancel_arrived;

/* Every access goes through these. */
#define TOUCH(f, action) d_step { assert(alive[f]); action }
#define WHEN(f, condition, action) d_step { condition; assert(alive[f]); action }
#define LOCALS byte at, outer, target, next; bool flag, cancelled

inline destroy(f)
{
    alive[f] = false; settled[f] = false; claimed[f] = false; adopting[f] = false;
    cancel_requested[f] = false; links_closed[f] = false; references[f] = 0; input[f] = NONE
}

inline drop_reference(f)
{
    TOUCH(f, references[f]--; if :: !references[f] -> assert(settled[f]); destroy(f) :: else fi)
}

/* Leaves in `flag` whether it has pinned it. */
inline pin(f)
{
    WHEN(f, !pinned[f], flag = !claimed[f] || adopting[f]; pinned[f] = flag)
}

inline unpin(f) { TOUCH(f, pinned[f] = false) }

/* Leaves in `flag` whether it has won. */
inline claim(f)
{
    WHEN(f, claimed[f] || !pinned[f], flag = !claimed[f]; claimed[f] = true)
}

/* Of the node `at`, up to where it settles. */
inline fire_adopter()
{
#ifdef FAULT_END_IGNORES_PIN
    TOUCH(at, adopting[at] = false);
#else
    WHEN(at, !pinned[at], adopting[at] = false);
#endif
    d_step { outer = input[at]; assert(alive[outer] && settled[outer]) }
    drop_reference(outer)
}

/* Settles `at`, and in turn each future that adopts it. */
inline settle()
{
    do
    :: WHEN(at, !links_locked[at],
            assert(!links_closed[at]); links_closed[at] = true;
            outer = adopter[at]; adopter[at] = NONE);
        TOUCH(at, settled[at] = true; first_settled = first_settled || at == 0;
              references[at]--; if :: !references[at] -> destroy(at) :: else fi;
              at = outer; outer = 0);
        if :: at == NONE -> break :: else -> fire_adopter() fi
    od
}

/* async_future_cancel, with its steps `cancel` and `pass_on` as the body of the loop. */
inline cancel(first)
{
    target = first;
    do
    :: target == NONE -> break
    :: else ->
        next = NONE;
        claim(target);
        if
        :: flag ->
            TOUCH(target, references[target]++; cancel_arrived = true; at = target);
            settle()
        :: else ->
            TOUCH(target, cancel_requested[target] = true;
                  cancel_arrived = cancel_arrived || target == LAST);
            if :: target != LAST -> pin(target) :: else fi;
            if
            :: flag ->
                TOUCH(target, next = input[target]);
                TOUCH(next, references[next]++);
                unpin(target)
            :: else -> cancel_arrived = cancel_arrived || work_is_over
            fi
        fi;
        if :: target != first -> drop_reference(target) :: else fi;
        target = next
    od
}

/* As pin, but only for a future that is adopting, and it does not wait for another's pin. */
inline try_pin(f)
{
    TOUCH(f, flag = adopting[f] && !pinned[f]; pinned[f] = pinned[f] || flag)
}

/* Leaves in `outer` the owner of the link that it has taken from `at`, pinned; or NONE. */
inline link_take_sole()
{
    WHEN(at, !links_locked[at],
         assert(!links_closed[at]); links_locked[at] = true; outer = adopter[at]);
    if
    :: outer != NONE ->
#if defined(FAULT_COUNT_BEFORE_PINNING)
        TOUCH(at, next = references[at]);
        try_pin(outer);
#elif defined(FAULT_NO_COUNT)
        try_pin(outer);
        next = 2;
#else
        try_pin(outer);
        /* can_stand_in. An adopter that has been cancelled may have given up its hold already. */
        TOUCH(outer, next = (cancel_requested[outer] -> 0 : 1));
        TOUCH(at, next = next * references[at]);
#endif
        if
        :: !flag -> outer = NONE
        :: flag && next != 2 -> unpin(outer); outer = NONE
        :: else
        fi
    :: else
    fi;
    TOUCH(at, adopter[at] = (outer == NONE -> adopter[at] : NONE);
          links_locked[at] = false; next = 0)
}

/* Leaves in `outer` the adopter that has taken the place of `at`, still pinned; or NONE. */
inline bypass()
{
    link_take_sole();
    if
    :: outer != NONE ->
#ifdef FAULT_UNPIN_BEFORE_REPOINTING
        unpin(outer);
#endif
        TOUCH(outer, input[outer] = input[at]);
        TOUCH(at, pinned[at] = false; destroy(at))
    :: else
    fi
}

/* With the cancel that its caller makes if it returns true. */
inline adoption_begin(node, inner)
{
    TOUCH(node, input[node] = inner);
    TOUCH(node, adopting[node] = true; pinned[node] = true; cancelled = cancel_requested[node];
          references[node] = references[node] + cancelled);
    at = node;
    do
    :: cancelled -> break
    :: else ->
        bypass();
        if :: outer == NONE -> break :: else -> at = outer fi
    od;
    skip;
    WHEN(input[at], !links_locked[input[at]],
         flag = !links_closed[input[at]]; adopter[input[at]] = (flag -> at : NONE));
    unpin(at);
    if
    :: !flag -> WHEN(input[at], settled[input[at]], skip); fire_adopter(); settle()
    :: else
    fi;
    if
    :: cancelled ->
#ifndef FAULT_EARLY_CANCEL_FORGOTTEN
        cancel(node);
#endif
        drop_reference(node)
    :: else
    fi
}

active [COUNT] proctype runner()
{
    LOCALS;
end_unborn:
    alive[_pid];
    claim(_pid);
    if
    :: !flag -> drop_reference(_pid)
    :: flag && _pid == LAST -> d_step { at = _pid; work_is_over = true } settle()
    :: else ->
        d_step { alive[_pid + 1] = true; references[_pid + 1] = 2 + (_pid + 1 == HELD) }
        adoption_begin(_pid, (_pid + 1))
    fi
}

active proctype program()
{
    LOCALS;
    d_step { alive[0] = true; references[0] = 2 }
    alive[HELD];
    if
    :: cancel_called = true; cancel(HELD)
    :: skip
    fi;
    drop_reference(HELD);
#if HELD
    drop_reference(0)
#endif
}

/* A thread that is left blocked is an invalid end state. */
active proctype audit()
{
    byte f;
    atomic {
        timeout;
        do :: f < COUNT -> assert(!alive[f]); f++ :: else -> break od;
        assert(first_settled);
        assert(!cancel_called || cancel_arrived)
    }
}
