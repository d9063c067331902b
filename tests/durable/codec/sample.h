/* Random values of any schema, which favour the edges of each type. */
#ifndef TESTS_DURABLE_CODEC_SAMPLE_H
#define TESTS_DURABLE_CODEC_SAMPLE_H

#include "codec/codec.h"

struct sampler {
    unsigned short seed[3];
    struct arena arena; /* owns the values */
};

/* Its padding is random too. A POINTER gets `count` elements, or is NULL. */
void *sample_value(struct sampler *sampler, const struct async_schema *schema, size_t count);
/* Each pointer has as many elements as the other arguments say. */
void *sample_frame(struct sampler *sampler, const struct async_schema *arguments);

#endif
