/* The ways to write to a store. */
#include "fixture.h"

struct worked worked;

enum store_status try_turn(struct store *on, struct turn *turn)
{
    turn->executor = turn->executor ? turn->executor : "jobs";
    turn->lease = turn->lease ? turn->lease : HOUR;
    turn->keep_results = turn->keep_results ? turn->keep_results : STORE_NEVER;
    enum store_status status = on->kind->begin(on, &reason);
    return status ? status : on->kind->turn(on, turn, &reason);
}

struct turn take_turn(struct store *on, struct turn turn)
{
    check(try_turn(on, &turn) == STORE_OK, __FILE__, __LINE__, "%s", reason.text);
    return turn;
}

void await_date(int64_t date)
{
    AWAIT(TURN(0).now > date);
}

struct new_call new_call(unsigned number, struct new_call call)
{
    call.id = id(number);
    call.executor = call.executor ? call.executor : "jobs";
    call.function = call.function ? call.function : "f";
    call.arguments = call.arguments ? call.arguments : "{}";
    return call;
}

struct new_call add(struct new_call call)
{
    memset(call.joined, 'x', sizeof call.joined - 1);
    TURN(.calls = &call);
    return call;
}

void add_many(unsigned first, unsigned last, struct new_call model)
{
    static struct new_call calls[MOST_CALLS];
    for (unsigned number = first; number <= last; number++) {
        calls[number] = new_call(number, model);
        calls[number].next = number < last ? &calls[number + 1] : NULL;
    }
    TURN(.calls = &calls[first]);
}

static void note_claimed(void *context, const struct call_row *call)
{
    append_number(((struct worked *)context)->claimed, call);
}

static void note_reaped(void *context, const struct call_row *call)
{
    append_number(((struct worked *)context)->reaped, call);
}

static const char *classify(void *context, const struct call_row *call, int64_t *priority)
{
    static char key[16];
    const char *number = strstr(call->arguments.bytes, "\"priority\":");
    ((struct worked *)context)->classified++;
    *priority = number ? strtoll(strchr(number, ':') + 1, NULL, 10) : 0;
    return sscanf(call->arguments.bytes, "{\"key\":\"%15[^\"]", key) == 1 ? key : NULL;
}

const char *work_in(struct turn turn, struct work work)
{
    static const struct known_function usual[] = {{"f", MOST_CALLS}, {"g", MOST_CALLS}};
    static int64_t claims;
    if (!work.functions) {
        work.functions = usual;
        work.function_count = 2;
    }
    work.context = &worked;
    work.claim = ++claims;
    work.worker = "tester";
    work.latest_date = STORE_NEVER;
    work.max_crashes = MAX_CRASHES;
    work.suspect_crashes = SUSPECT_CRASHES;
    work.classify = classify;
    work.claimed = work.claimed ? work.claimed : note_claimed;
    work.reaped = work.reaped ? work.reaped : note_reaped;
    worked.claimed[0] = worked.reaped[0] = '\0';
    worked.classified = 0;
    worked.work = work;
    turn.work = &worked.work;
    worked.turn = take_turn(store(), turn);
    return worked.claimed;
}

void claim_and_die(void)
{
    CHECK(*work_in((struct turn){.lease = 1}, (struct work){.wanted = 1, .takes_suspect = true}));
    await_date(TURN(0).now + 2);
}

struct ending end(unsigned number, struct ending ending)
{
    ending.id = id(number);
    ending.claim = ending.claim ? ending.claim : look(number).claim;
    TURN(.endings = &ending);
    return ending;
}

struct renewal renew(unsigned number, int64_t claim)
{
    struct renewal renewal = {.id = id(number), .claim = claim ? claim : look(number).claim};
    TURN(.renewals = &renewal);
    return renewal;
}

int cancel(unsigned number, bool for_everyone)
{
    struct cancellation cancellation = {.id = id(number), .for_everyone = for_everyone};
    TURN(.cancellations = &cancellation);
    return (int)cancellation.effect;
}
