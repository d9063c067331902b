#include "half_stop.h"

#include "executor/executor.h"

void half_stop(async_executor *executor)
{
    atomic_fetch_or(&executor->gate, GATE_STOPPED);
}
