/* A turn, which is one call of the procedure in sql/turn.sql, or two if it has to be prepared. */
#ifndef ASYNCGEN_DURABLE_POSTGRESQL_TURN_H
#define ASYNCGEN_DURABLE_POSTGRESQL_TURN_H

#include "store/store.h"

enum store_status async__pg_turn(struct store *base, struct turn *turn,
                                 struct async_reason *reason);

#endif
