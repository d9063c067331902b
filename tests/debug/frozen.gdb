# What gdb.sh asks about frozen.c. frozen.expected has the answers.
set print elements 4
asyncgen origin
asyncgen executors
asyncgen future futures.running
asyncgen future futures.queued
asyncgen future futures.cancelled
asyncgen future futures.delayed
asyncgen future futures.failed
asyncgen future futures.stage
asyncgen future futures.point
asyncgen future futures.forwarded
# Without their types.
asyncgen future (long)futures.point
asyncgen future (long)futures.forwarded
asyncgen future (async_future *)futures.number
asyncgen future (async_future *)futures.real
asyncgen origin futures.queued
# On the main thread.
python [t.switch() for t in gdb.selected_inferior().threads() if t.ptid[0] == t.ptid[1]]
asyncgen origin
