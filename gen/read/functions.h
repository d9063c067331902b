/* Finding the marked functions of a parsed unit. */
#ifndef GEN_READ_FUNCTIONS_H
#define GEN_READ_FUNCTIONS_H

#include "model/model.h"
#include "read/unit.h"

/*
 * Fills in `header->functions` with those that `file` marks, or that any file marks if it is NULL,
 * `header->names` and `header->layouts`. Reports markers that are misplaced or that disagree.
 */
void read_functions(const struct unit *unit, CXFile file, struct header *header);

#endif
