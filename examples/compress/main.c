/*
 * A parallel gzip, from standard input to standard output, on an unmodified zlib. Each block is
 * compressed by itself into one gzip member, and members laid end to end are a gzip file.
 */
#include "marked_zlib.async.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 256 * 1024,
    BLOCKS = 16, /* in flight at once, which bounds the memory */
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8
};

struct block {
    ASYNC_FUTURE(int) deflating; /* while not NULL, the call borrows the rest */
    z_stream stream;
    Bytef input[BLOCK_SIZE];
    Bytef *output;
    uInt output_size;
};

static void open_block(struct block *block)
{
    int code = deflateInit2(&block->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                            MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (code != Z_OK)
        errx(1, "cannot start zlib: %s", zError(code));
    block->output_size = (uInt)deflateBound(&block->stream, BLOCK_SIZE);
    block->output = malloc(block->output_size);
    if (!block->output)
        err(1, "cannot start");
}

static void close_block(struct block *block)
{
    deflateEnd(&block->stream);
    free(block->output);
}

/* Reads a block and submits it. Returns whether more may follow. */
static bool start(struct block *block)
{
    size_t size = fread(block->input, 1, BLOCK_SIZE, stdin);
    if (ferror(stdin))
        err(1, "cannot read the input");
    deflateReset(&block->stream);
    block->stream.next_in = block->input;
    block->stream.avail_in = (uInt)size;
    block->stream.next_out = block->output;
    block->stream.avail_out = block->output_size;
    block->deflating = deflate_async(&block->stream, Z_FINISH);
    return size == BLOCK_SIZE;
}

/* Waits for the block, if it is in flight, and writes it. */
static void finish(struct block *block)
{
    if (!block->deflating)
        return;
    int code, error = async_take(block->deflating, &code);
    block->deflating = NULL;
    /* The call can fail to run, and zlib can fail in its own way. */
    if (error || code != Z_STREAM_END)
        errx(1, "cannot compress: %s", error ? async_strerror(error) : zError(code));
    size_t size = block->stream.total_out;
    if (fwrite(block->output, 1, size, stdout) != size || fflush(stdout) != 0)
        err(1, "cannot write the output");
}

int main(int argc, char **argv)
{
    if (argc != 1)
        errx(2, "unexpected '%s'; usage: compress <FILE >FILE.gz", argv[1]);

    /* Static, so that calls in flight keep their loans while an exit waits for them. */
    static struct block ring[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        open_block(&ring[i]);

    size_t oldest = 0;
    for (bool more = true; more; oldest = (oldest + 1) % BLOCKS) {
        finish(&ring[oldest]);
        more = start(&ring[oldest]);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        struct block *block = &ring[(oldest + i) % BLOCKS];
        finish(block);
        close_block(block);
    }
    return 0;
}
