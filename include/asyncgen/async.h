/* asyncgen: run marked C functions on named executors. This header brings in the whole API. */
#ifndef ASYNCGEN_ASYNC_H
#define ASYNCGEN_ASYNC_H

/* First, so that gcc lists fewer headers above an error in a macro. */
#include <asyncgen/typed.h>

#include <asyncgen/base.h>
#include <asyncgen/cancel.h>
#include <asyncgen/combine.h>
#include <asyncgen/config.h>
#include <asyncgen/durable.h>
#include <asyncgen/executor.h>
#include <asyncgen/external.h>
#include <asyncgen/future.h>
#include <asyncgen/io.h>
#include <asyncgen/markers.h>
#include <asyncgen/observe.h>
#include <asyncgen/runtime.h>
#include <asyncgen/stage.h>
#include <asyncgen/submit.h>
#include <asyncgen/testing.h>

#endif
