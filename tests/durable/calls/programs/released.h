/* The next release of two of the suite's functions. It has none of the others. */
#include <asyncgen/async.h>

/* The parameters have changed places, and one has been added. */
ASYNC_ON("jobs") int price(ASYNC_DEFAULT(3) int postage, int each, int count);
/* The added parameter has no default, so stored calls no longer fit. */
ASYNC_ON("jobs") int weigh(int grams, int packing);
