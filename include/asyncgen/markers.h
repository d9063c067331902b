/* The markers. They mean something only to asyncgen, which defines ASYNCGEN while it reads. */
#ifndef ASYNCGEN_MARKERS_H
#define ASYNCGEN_MARKERS_H

#ifdef ASYNCGEN
#define ASYNC__MARK(text) __attribute__((annotate("asyncgen:" text)))
#else
#define ASYNC__MARK(text)
#endif

#define ASYNC ASYNC__MARK("on:default")
#define ASYNC_ON(name) ASYNC__MARK("on:" name)
#define ASYNC_BEGIN(name)
#define ASYNC_END

#define ASYNC_COPY(count) ASYNC__MARK("copy:" #count)
#define ASYNC_STRING ASYNC__MARK("string")
#define ASYNC_BORROW ASYNC__MARK("borrow")
#define ASYNC_STATIC ASYNC__MARK("static")
#define ASYNC_OWN(destroy) ASYNC__MARK("own:" #destroy)
#define ASYNC_SHARED(retain, release) ASYNC__MARK("shared:" #retain "," #release)

#endif
