"""gdb commands for programs that use asyncgen. Load them with `source`, then see `help asyncgen`.

They only read memory, so they work on a core file and never call into the program. They take no
locks either, so a list that a thread was changing when it stopped may be one call out of date.

Layouts and enums come from the library's debug information. The constants below are macros, which
that lacks. tests/debug/gdb.sh checks them against the headers.
"""
import itertools
import os.path

import gdb

SETTLED = 1
CLAIMED = 2
STARTED = 4
WAITING = 8
ADOPTING = 16
CANCEL_REQUESTED = 64
TAKEN = 128
ASYNC__VOID_SORT = 1
ASYNC__SIGNED_SORT = 2
ASYNC__UNSIGNED_SORT = 3
ASYNC__FLOAT_SORT = 4
ASYNC__POINTER_SORT = 5


# Finding the runtime's names


class Unit:
    """One source file of the runtime, known by a function that it defines.

    Names are looked up from inside it, since the program may have a `struct queue` of its own.
    """

    def __init__(self, function):
        self.function = function

    def block(self):
        symbol = gdb.lookup_global_symbol(self.function)
        if symbol is None or symbol.symtab is None:
            raise gdb.GdbError(
                "asyncgen: there is no debug information for libasyncgen, or the library has not "
                "been loaded. Build it with -g, as make does by default, and do not strip it.")
        return symbol.symtab.static_block()

    def __getitem__(self, name):
        symbol = gdb.lookup_symbol(name, self.block())[0]
        if symbol is None:
            raise gdb.error("No symbol " + name)
        return symbol.value()

    def number(self, name):
        return int(self[name])

    def struct(self, name):
        return gdb.lookup_type("struct " + name, self.block())

    def at(self, name, address):
        """A pointer to the struct of that name."""
        return pointer_to(self.struct(name), address)

    def container(self, name, member, address):
        return self.at(name, int(address) - self.struct(name)[member].bitpos // 8)


REGISTRY = Unit("async__registry_find")
RUN = Unit("async__task_run")
FUTURE = Unit("async__future_destroy")
ORIGINS = Unit("async__record_origin")
RECORDS = Unit("async__origin_new")
TABLE = Unit("async__interned")
FIFO = Unit("async__fifo_pop")
RANKED = Unit("async__ranked_pop")
DEQUE = Unit("async__deque_publish")
FORK_JOIN = Unit("async__fork_join_new")
KEYS = Unit("async__keys_visit")
LIMITS = Unit("async__limits_visit")
RETRIES = Unit("async__retries_visit")
TIMERS = Unit("async__timers_visit")
DELAY = Unit("async__delayed_revoke")


def pointer_to(target, address):
    return gdb.Value(int(address)).cast(target.pointer())


def text(pointer):
    return pointer.string(errors="replace")


def elements(array):
    return [array[i] for i in range(array.type.strip_typedefs().range()[1] + 1)]


def linked(pointer, member="next"):
    """The items of a list. It ends even if the list has been damaged into a circle."""
    seen = set()
    while int(pointer) and int(pointer) not in seen:
        seen.add(int(pointer))
        yield pointer
        pointer = pointer[member]


def heap_entries(heap):
    """Pairs of a rank and an item, in the order in which they will leave."""
    entries = (heap["entries"][place] for place in range(1, int(heap["count"]) + 1))
    ordered = sorted((int(e["rank"]), int(e["serial"]), int(e["item"])) for e in entries)
    return [(rank, item) for rank, _, item in ordered]


def indented(lines):
    return ("  " + line for line in lines)


# Futures


def frame_type(function):
    """The generated struct for a marked function's result and arguments, or None."""
    run = int(function["run"])
    block = gdb.block_for_pc(run) if run and int(function["module"]) else None
    if block is None:
        return None
    try:
        found = gdb.lookup_type("struct %s__call" % text(function["name"]), block.static_block)
    except gdb.error:
        return None
    return found if found.sizeof == int(function["frame_size"]) else None


def call_text(function, frame, unset=0):
    """Such as `greet(name = "Ann")`. The first `unset` parameters have no values yet."""
    name, count = text(function["name"]), int(function["parameter_count"])
    layout = frame_type(function) if count else None
    if layout is None:
        return name + ("(...)" if count else "()" if int(function["module"]) else "")
    values = pointer_to(layout, frame).dereference()
    return "%s(%s)" % (name, ", ".join(
        "%s = %s" % (field.name, "<from its input>" if i < unset else values[field])
        for i, field in enumerate(layout.fields()[-count:])))


def type_for_code(code):
    """A stand-in for the type with this ASYNC__CODE, or None if the code says too little."""
    sort, size = divmod(code, 1 << 13)
    if sort in (ASYNC__SIGNED_SORT, ASYNC__UNSIGNED_SORT):
        return gdb.selected_inferior().architecture().integer_type(8 * size,
                                                                   sort == ASYNC__SIGNED_SORT)
    if sort == ASYNC__FLOAT_SORT:
        return gdb.lookup_type("float" if size == 4 else "double")
    return gdb.lookup_type("void").pointer() if sort == ASYNC__POINTER_SORT else None


class Future:
    """See runtime/future/state.h and runtime/task/parts.h."""

    def __init__(self, address):
        self.address = int(address)
        self.header = RUN.at("async_future", address)
        self.state = int(self.header["state"])
        self.function = RUN.at("async_function", self.header["function"])
        self.frame = self.address + int(self.header["frame_offset"])

    def has(self, trait):
        return bool(int(self.header["traits"]) & RUN.number(trait))

    def remote(self):
        """The struct async_remote that a stored call's future begins, or None."""
        if int(self.function["bound"]["carries"]) & ORIGINS.number("CARRIES_REMOTE"):
            return ORIGINS.at("async_remote", self.address)
        return None

    def name(self):
        remote = self.remote()
        return text((self.function if remote is None else remote["function"])["name"])

    def origin(self):
        if not self.has("IS_INSTRUMENTED"):
            remote = self.remote()
            return 0 if remote is None else int(remote["origin"])
        pointer = self.header.type.sizeof
        sizes = {"HAS_CALLBACK": RUN.struct("callback").sizeof, "HAS_PARENT": pointer,
                 "HAS_SCOPE": RUN.struct("membership").sizeof, "IS_FORK": pointer,
                 "IS_INSTRUMENTED": RUN.struct("instrumentation").sizeof}
        before = sum((size + 7) // 8 * 8 for trait, size in sizes.items() if self.has(trait))
        return int(RUN.at("instrumentation", self.frame - before)["origin"])

    def __str__(self):
        if self.state & (SETTLED | ADOPTING) or self.remote() is not None:
            call = self.name()  # its arguments may be gone
        else:
            fed = int(self.header["traits"]) // RUN.number("FED_PARAMETER")
            call = call_text(self.function, self.frame, fed if self.state & WAITING else 0)
        return "%#x %s" % (self.address, call)

    def progress(self):
        if self.remote() is not None:
            return "in its store, with the id " + text(self.remote()["id"])
        if self.state & ADOPTING:
            return "waiting for its attempt, or for the future that its body returned"
        if self.state & STARTED:
            return "running"
        if self.state & CLAIMED:
            return "about to be settled"
        if self.state & WAITING:
            return "waiting for its inputs, its time or a policy"
        if not int(self.header["executor"]):
            return "pending"
        # A call that has no future is never marked as started.
        return "queued or running" if self.has("IS_DETACHED") else "queued"

    def outcome(self, value_type):
        word = int(self.header["links"])
        target = word & ~FUTURE.number("LINKS_TAGS") if word & FUTURE.number("LINKS_CLOSED") else 0
        if target and not word & FUTURE.number("OUTCOME_IS_FUTURE"):
            error = RUN.at("failure", target)["error"]
            return "failed in %s: %s (%d)" % (text(error["function"]), text(error["message"]),
                                              int(error["code"]))
        code = int(self.header["type"])
        if code >> 13 in (0, ASYNC__VOID_SORT):
            return "succeeded"
        holder = Future(target) if target else self
        if holder.state & TAKEN:
            return "succeeded, and its value has been taken"
        if value_type is None:
            layout = frame_type(holder.function)
            value_type = type_for_code(code) if layout is None else layout.fields()[0].type
        if value_type is None:
            return "succeeded with a value of unknown type, at %#x" % holder.frame
        return "succeeded with %s" % pointer_to(value_type, holder.frame).dereference()

    def inputs(self):
        # Whoever claims a node lets its inputs go, unless it goes on to adopt another future.
        if not self.has("IS_NODE") or self.state & CLAIMED and not self.state & ADOPTING:
            return []
        node = FUTURE.at("node", self.address)
        inputs = (int(node["links"][i]["input"]) for i in range(int(node["count"])))
        return [Future(address) for address in inputs if address]

    def describe(self, value_type=None):
        executor = REGISTRY.at("async_executor", self.header["executor"])
        is_live = int(executor) and not self.state & SETTLED
        yield str(self) + (' on "%s"' % text(executor["name"]) if is_live else "")
        yield "  " + (self.outcome(value_type) if self.state & SETTLED else self.progress())
        if self.state & CANCEL_REQUESTED and not self.state & SETTLED:
            yield "  asked to cancel"
        yield from indented(listing("inputs", self.inputs()))
        yield from indented(origin_lines(self.origin()))


def parse_future(expression):
    """The future, and its value's type if the expression is an ASYNC_FUTURE(T)."""
    value = gdb.parse_and_eval(expression)
    declared, value_type = value.type.strip_typedefs(), None
    if value.is_optimized_out:
        raise gdb.GdbError("asyncgen: %s has been optimized out." % expression)
    if declared.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT) or not int(value):
        raise gdb.GdbError("asyncgen: %s is not a future, or the address of one." % expression)
    if declared.code == gdb.TYPE_CODE_PTR:
        inner = declared.target().strip_typedefs()
        if inner.code == gdb.TYPE_CODE_PTR and inner.target().code == gdb.TYPE_CODE_FUNC:
            value_type = inner.target().target()
    is_void = value_type is not None and value_type.strip_typedefs().code == gdb.TYPE_CODE_VOID
    return Future(value), None if is_void else value_type


def listing(label, items):
    """A heading and the items, up to gdb's limit on the elements that it prints."""
    limit = gdb.parameter("print elements") or None
    shown = list(itertools.islice(items, limit and limit + 1))
    if shown:
        yield label + ":"
    yield from indented(str(item) for item in shown[:limit])
    if limit and len(shown) > limit:
        yield "  and more; `set print elements` raises the limit"


# Origins: see runtime/record/origin.c, which writes the same words


def record(name, number):
    return RECORDS.at(name, int(TABLE["intern_table"]) + int(number))


def frame_text(frame):
    words = text(frame["text"].address.cast(gdb.lookup_type("char").pointer()))
    place = gdb.find_pc_line(int(frame["address"]))
    library = gdb.solib_name(int(frame["address"]))
    # The frame's own library may have been unloaded, and another given its addresses.
    if place.symtab is None or library and os.path.basename(library) + "+0x" not in words:
        return words
    # The innermost function, so that the name goes with the line even where code was inlined.
    block = gdb.block_for_pc(int(frame["address"]))
    while block is not None and block.function is None:
        block = block.superblock
    name = words.split(" ")[0] if block is None else block.function.name
    return "%s at %s:%d" % (name, place.symtab.filename, place.line)


def site_lines(site, lead, is_repeated):
    kind = int(site["kind"])
    if kind == RECORDS.number("SITE_IN_STORE"):
        yield lead + "taken from its store"
    elif kind == RECORDS.number("SITE_IN_SETTINGS"):
        yield lead + "scheduled by its cron setting"
    else:
        yield lead + ("submitted, more than once in a row, at" if is_repeated else "submitted at")
        frames = list(itertools.takewhile(int, elements(site["frames"])))
        if not frames:
            yield "  a tail call, which left no frame"
        for i, number in enumerate(frames):
            guess = "perhaps " if int(site["guesses"]) >> i & 1 else ""
            yield "  " + guess + frame_text(record("origin_frame", number))


def origin_lines(origin):
    if not origin:
        return
    chain = record("origin_chain", origin)
    sites = elements(chain["sites"])
    for i, number in enumerate(itertools.takewhile(int, sites)):
        site = record("origin_site", number)
        after_gap = i == len(sites) - 1 and chain["has_gap"]
        lead = ("by calls that began with %s, which was " if after_gap else
                "by %s, which was " if i else "%s was ") % text(site["function"])
        yield from site_lines(site, lead, int(chain["repeated"]) >> i & 1)
    if chain["is_cut"]:
        yield "by a call whose origin was not recorded"


def explained_origin(future):
    if future.origin():
        return origin_lines(future.origin())
    if int(RUN["async__instruments"]) & RUN.number("INSTRUMENT_ORIGINS"):
        return ["No origin was recorded for %s." % future.name()]
    return ["Origins are off. Start the program with ASYNC_ORIGINS=1 to record them."]


# Executors


def registrations():
    return linked(REGISTRY["first"])


def threads_of(executor):
    return linked(executor["threads"]["first"])


def calls_on_this_thread():
    """Innermost first."""
    try:
        return [Future(call["future"]) for call in linked(RUN["async__self"]["call"], "outer")]
    except gdb.error as error:
        # gdb needs the C library's libthread_db to find thread-local variables.
        for entry in registrations():
            for thread in threads_of(entry["executor"]):
                if int(thread["id"]) == gdb.selected_thread().ptid[1]:
                    return [Future(thread["task"])] if int(thread["running"]) else []
        raise gdb.GdbError("asyncgen: this is not an executor's thread, and gdb cannot read its "
                           "thread-local variables: %s" % error)


def thread_line(thread):
    numbers = [t.num for t in gdb.selected_inferior().threads() if t.ptid[1] == int(thread["id"])]
    name = text(thread["name"]) + "".join(" (thread %d)" % number for number in numbers)
    running = thread["running"]
    return name + (": running " + text(running["name"]) if int(running) else ": idle")


def unclaimed(addresses):
    """A queue keeps the calls that were cancelled or run out of turn, until their turn comes."""
    futures = (Future(address) for address in addresses if int(address))
    return (future for future in futures if not future.state & CLAIMED)


def fifo_entries(fifo):
    step, slots = FIFO.number("FIFO_STEP"), FIFO.number("FIFO_SLOTS")
    head, tail = int(fifo["head"]["word"]) // step, int(fifo["tail"]["word"]) // step
    segment = fifo["head"]["segment"]
    for position in range(head, tail):
        # A consumer that has taken a segment's last slot may not yet have moved to the next.
        if position % slots == 0 and (position > head or segment["consumed"][0]):
            segment = segment["next"]
        if not int(segment):
            return
        yield segment["slots"][position % slots]


def ranked_entries(ranked):
    """Pairs of a priority and a task, most urgent first."""
    arrivals = RANKED.at("arrival", ranked["inbox"]["items"])
    entries = [(~rank, task) for rank, task in heap_entries(ranked["heap"])]
    entries += [(int(arrivals[i]["priority"]), int(arrivals[i]["task"]))
                for i in range(int(ranked["inbox"]["count"]))]
    return sorted(entries, key=lambda entry: -entry[0])


def ranked_calls(entries):
    for priority, task in entries:
        yield from ("%s, priority %d" % (future, priority) for future in unclaimed([task]))


def fork_records(deque):
    """The forks that are still on their worker's stack, oldest first."""
    records = linked(deque["forks"]["newest"], "older") if int(deque["forks"]) else []
    for fork in list(itertools.takewhile(lambda r: int(r) != int(deque["floor"]), records))[::-1]:
        align = int(fork["function"]["frame_align"])
        offset = -(-fork.dereference().type.sizeof // align) * align
        yield call_text(fork["function"], int(fork) + offset) + ", on the stack"


def side_queue_lines(side):
    if not int(side):
        return
    for pointer in linked(FORK_JOIN.container("fork_join", "side", side)["deques"]):
        deque = DEQUE.at("deque", pointer)
        tasks = (deque["ring"][position % int(deque["room"])]
                 for position in range(int(deque["top"]), int(deque["bottom"])))
        owner = text(deque["owner"]["name"]) if int(deque["owner"]) else "a worker that has ended"
        yield from listing("queued by " + owner,
                           itertools.chain(unclaimed(tasks), fork_records(deque)))


def governed_task(governed):
    return int(governed) - int(governed["offset"])


def calls_behind_keys():
    governed = KEYS.struct("governed")
    distance = -(-KEYS.struct("turn").sizeof // governed.alignof) * governed.alignof
    for shard in elements(KEYS["shards"]):
        count = int(shard["bucket_count"])
        buckets = [shard["buckets"][i] for i in range(count)] or elements(shard["few"])
        for lane in itertools.chain.from_iterable(map(linked, buckets)):
            # The first in the line has the key.
            for turn in itertools.islice(linked(lane["first"]), 1, None):
                yield governed_task(pointer_to(governed, int(turn) + distance))


def calls_behind_limits(part):
    for limit in linked(LIMITS["limits"]):
        if int(limit["part"]) == LIMITS.number(part):
            for _, seat in heap_entries(limit["line"]):
                yield int(LIMITS.at("seat", seat)["task"])


def calls_on_timers():
    """Those that wait to be retried, and those that are delayed."""
    retried, delayed = [], []
    backs_off = int(RETRIES["back_off_timer"].address)
    delays = int(DELAY["async__delayed_revoke"].address)
    for heap in elements(TIMERS["timers"]["heaps"]):
        for _, timer in heap_entries(heap):
            kind = TIMERS.at("timer", timer)["kind"]
            if int(kind) == backs_off:
                retried.append(governed_task(RETRIES.at("governed", timer)))
            elif int(kind["revoke"]) == delays:
                delayed.append(int(DELAY.container("delayed", "timer", timer)))
    return retried, delayed


def calls_outside_queues():
    """Pairs of a reason and the calls that wait for it, for all executors together."""
    retried, delayed = calls_on_timers()
    return [("waiting for their keys", list(calls_behind_keys())),
            ("waiting for the concurrency-limit", list(calls_behind_limits("PART_LIMIT"))),
            ("waiting for the rate-limit", list(calls_behind_limits("PART_RATE"))),
            ("waiting for the executor's rate-limit", list(calls_behind_limits("PART_SHARED_RATE"))),
            ("waiting to be retried", retried), ("delayed", delayed)]


def waiting_lines(executor, outside):
    queue = executor["queue"]
    ranked = ranked_entries(queue["ranked"])
    yield from listing("queued ahead", ranked_calls(e for e in ranked if e[0] > 0))
    yield from listing("queued", unclaimed(fifo_entries(queue["fifo"])))
    yield from listing("queued behind", ranked_calls(e for e in ranked if e[0] < 0))
    yield from side_queue_lines(queue["side"])
    for reason, calls in outside:
        yield from listing(reason, (future for future in unclaimed(calls)
                                    if int(future.header["executor"]) == int(executor)))


def executor_heading(executor):
    kind = str(executor["config"]["type"])[len("ASYNC_TYPE_"):].lower().replace("_", "-")
    is_shut = int(executor["gate"]) & REGISTRY.number("GATE_DRAINING")
    return 'executor "%s" (%s%s)' % (text(executor["name"]), kind, ", shut down" if is_shut else "")


# Commands


class Command(gdb.Command):
    """Prints what `lines` yields, and turns gdb's errors into ones that say what to do."""

    def __init__(self, name, completer):
        super().__init__("asyncgen " + name, gdb.COMMAND_DATA, completer)

    def invoke(self, argument, from_tty):
        self.dont_repeat()
        if gdb.selected_thread() is None:
            raise gdb.GdbError("asyncgen: there is no process. Run the program, or load a core file.")
        RUN.block()
        try:
            for line in self.lines(argument.strip()):
                gdb.write(line + "\n")
        except gdb.MemoryError as error:
            raise gdb.GdbError("asyncgen: %s. It may have been freed or overwritten." % error)
        except gdb.error as error:
            raise gdb.GdbError("asyncgen: %s" % error)


class OriginCommand(Command):
    """Show the call that this thread is running, and where it came from.
Usage: asyncgen origin [FUTURE]

With FUTURE, it shows where that call came from instead. The program must have been started with
ASYNC_ORIGINS=1."""

    def lines(self, argument):
        calls = [parse_future(argument)[0]] if argument else calls_on_this_thread()
        if not calls:
            yield "This thread is not running a call."
        for i, future in enumerate(calls):
            yield ("on top of %s" if i else "%s") % future
            yield from indented(explained_origin(future))


class ExecutorsCommand(Command):
    """List the executors, with their threads and their waiting calls.
Usage: asyncgen executors [NAME]

Each call's line starts with its address, which `asyncgen future` and `asyncgen origin` accept."""

    def lines(self, argument):
        entries = [entry for entry in registrations()
                   if argument.lower() in ("", text(entry["executor"]["name"]).lower())]
        if not entries:
            raise gdb.GdbError('asyncgen: there is no executor "%s".' % argument if argument else
                               "asyncgen: the runtime has not started, so it has no executors.")
        outside = calls_outside_queues()
        for entry in entries:
            executor = entry["executor"]
            threads, waiting = list(threads_of(executor)), list(waiting_lines(executor, outside))
            if not entry["hidden"] or waiting or any(int(t["running"]) for t in threads):
                yield executor_heading(executor)
                yield from indented(map(thread_line, reversed(threads)))
                yield from indented(waiting)


class FutureCommand(Command):
    """Show a future: its call, its state, its value or error, its inputs and its origin.
Usage: asyncgen future FUTURE

FUTURE is an expression or an address. The future must not have been released."""

    def lines(self, argument):
        if not argument:
            raise gdb.GdbError("Usage: asyncgen future FUTURE")
        future, value_type = parse_future(argument)
        return future.describe(value_type)


class Prefix(gdb.Command):
    """Look into asyncgen's calls, executors and futures."""


Prefix("asyncgen", gdb.COMMAND_DATA, gdb.COMPLETE_COMMAND, True)
OriginCommand("origin", gdb.COMPLETE_EXPRESSION)
ExecutorsCommand("executors", gdb.COMPLETE_NONE)
FutureCommand("future", gdb.COMPLETE_EXPRESSION)
