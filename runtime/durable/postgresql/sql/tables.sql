-- The tables of asyncgen's durable calls. A role that does not own them needs these rights:
--
--   GRANT USAGE ON SCHEMA asyncgen TO worker;
--   GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA asyncgen TO worker;
--   GRANT USAGE ON ALL SEQUENCES IN SCHEMA asyncgen TO worker;
--   GRANT EXECUTE ON ALL ROUTINES IN SCHEMA asyncgen TO worker;

SET LOCAL search_path = pg_catalog, pg_temp;

-- CREATE SCHEMA IF NOT EXISTS would need the right to create one even if it is there.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'asyncgen') THEN
        CREATE SCHEMA asyncgen;
    END IF;
END $$;

-- One row. The identity tells whether two connections lead to the same store.
CREATE TABLE asyncgen.store (
    format bigint NOT NULL,
    identity uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO asyncgen.store (format) VALUES (1);

CREATE TYPE asyncgen.state AS ENUM (
    'new', 'delayed', 'blocked', 'ready', 'running', 'retrying', 'succeeded', 'cancelled', 'dead');

CREATE DOMAIN asyncgen.id AS text COLLATE "C" CONSTRAINT id_is_32_lower_case_hexadecimal_digits
    CHECK (octet_length(VALUE) = 32 AND VALUE !~ '[^0-9a-f]');

-- 12 digits of milliseconds since 1970, and 20 random ones.
CREATE FUNCTION asyncgen.new_id() RETURNS text LANGUAGE sql
SET search_path = pg_catalog, pg_temp AS $$
    SELECT lpad(to_hex(floor(date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
        || left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), 20)
$$;

CREATE SEQUENCE asyncgen.positions;

CREATE TABLE asyncgen.calls (
    position bigint NOT NULL DEFAULT nextval('asyncgen.positions'),
    id asyncgen.id PRIMARY KEY DEFAULT asyncgen.new_id(),
    executor varchar(255) COLLATE "C" NOT NULL,
    function varchar(255) COLLATE "C" NOT NULL,
    arguments text NOT NULL DEFAULT '{}',
    state asyncgen.state NOT NULL DEFAULT 'new',
    key varchar(255) COLLATE "C",
    priority bigint NOT NULL DEFAULT 0,
    due timestamptz,
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended timestamptz,
    failures bigint NOT NULL DEFAULT 0,
    crashes bigint NOT NULL DEFAULT 0,
    code bigint NOT NULL DEFAULT 0,
    message text,
    result text,
    is_unique boolean NOT NULL DEFAULT false,
    callers bigint NOT NULL DEFAULT 1, -- not counting its rows in `joins`
    cancel_requested boolean NOT NULL DEFAULT false,
    claim bigint,
    worker text,
    renewed timestamptz, -- when the lease began
    lease timestamptz NOT NULL DEFAULT '-infinity' -- when the claim runs out
) WITH (
    -- Claims step over dead index entries until a vacuum removes them, so vacuum early.
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0,
    vacuum_index_cleanup = true,
    -- Truncating the file would lock the table.
    vacuum_truncate = false
);

-- A queue's statistics are always out of date, so no plan may depend on them. Each query of a turn
-- can use exactly one of these indexes, and begin_writing() rules out the other kinds of plan.
-- The `+ 0` keeps the first index from being a second choice for the queries that sort by position.
CREATE INDEX calls_in_order ON asyncgen.calls ((position + 0));
CREATE INDEX calls_new ON asyncgen.calls (lower(executor), function, position) WHERE state = 'new';
CREATE INDEX calls_undated ON asyncgen.calls (lower(executor), position)
    WHERE state = 'delayed' AND due IS NULL;
CREATE INDEX calls_dated ON asyncgen.calls (lower(executor), due, position)
    WHERE state = 'delayed' AND due IS NOT NULL OR state = 'retrying';
CREATE INDEX calls_blocked ON asyncgen.calls (lower(executor), key, position)
    WHERE state = 'blocked';
CREATE UNIQUE INDEX calls_holding_keys ON asyncgen.calls (lower(executor), key)
    WHERE key IS NOT NULL AND state IN ('ready', 'running', 'retrying');
CREATE INDEX calls_ready ON asyncgen.calls (lower(executor), function, priority DESC, position)
    WHERE state = 'ready';
CREATE INDEX calls_running ON asyncgen.calls (lower(executor), lease) WHERE state = 'running';
CREATE INDEX calls_ended ON asyncgen.calls (lower(executor), state, coalesce(ended, created))
    WHERE state >= 'succeeded';
CREATE INDEX calls_unique
    ON asyncgen.calls (lower(executor), function, hashtextextended(arguments, 0))
    WHERE is_unique AND state < 'succeeded';

-- The calls that joined a unique one. Counting them in its own row would lock that row, and so hold
-- up its worker, for as long as the joining transaction stayed open.
CREATE TABLE asyncgen.joins (
    id text COLLATE "C" PRIMARY KEY,
    joined text COLLATE "C" NOT NULL
);
CREATE INDEX joins_by_call ON asyncgen.joins (joined);

-- The cancels that have taken a caller off a unique call, so that a repeat does not take another.
CREATE TABLE asyncgen.departures (
    departed text COLLATE "C",
    token text COLLATE "C",
    PRIMARY KEY (departed, token)
);

-- The firings up to `fired_until` have been dealt with. The executor is in lower case.
CREATE TABLE asyncgen.schedules (
    executor text COLLATE "C",
    function text COLLATE "C",
    expression text COLLATE "C",
    fired_until timestamptz NOT NULL,
    PRIMARY KEY (executor, function, expression)
);

-- The range of the ids that have been removed. Transactions that remove calls at the same time
-- leave a row each, so that none has to wait, and the next one merges those rows.
CREATE TABLE asyncgen.removed (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    lowest text COLLATE "C" NOT NULL,
    highest text COLLATE "C" NOT NULL
);
