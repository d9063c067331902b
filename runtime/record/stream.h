/* For the public calls that write to a stream of the program's. */
#ifndef ASYNCGEN_RECORD_STREAM_H
#define ASYNCGEN_RECORD_STREAM_H

#include <errno.h>
#include <stdio.h>

/* Returns 0, or an errno value if this or any earlier write to the stream has failed. */
static inline int flush_stream(FILE *out)
{
    return fflush(out) == 0 && !ferror(out) ? 0 : errno ? errno : EIO;
}

#endif
