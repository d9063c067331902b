-- A store of format 1, with a call in every state. Every later release must open it, so never edit it.
-- The routines are part of the format, because a store keeps those of the release that created it.
BEGIN;

SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'asyncgen') THEN
        CREATE SCHEMA asyncgen;
    END IF;
END $$;

CREATE TABLE asyncgen.store (
    format bigint NOT NULL,
    identity uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO asyncgen.store (format) VALUES (1);

CREATE TYPE asyncgen.state AS ENUM (
    'new', 'delayed', 'blocked', 'ready', 'running', 'retrying', 'succeeded', 'cancelled', 'dead');

CREATE DOMAIN asyncgen.id AS text COLLATE "C" CONSTRAINT id_is_32_lower_case_hexadecimal_digits
    CHECK (octet_length(VALUE) = 32 AND VALUE !~ '[^0-9a-f]');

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
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0,
    vacuum_index_cleanup = true,
    vacuum_truncate = false
);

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

CREATE TABLE asyncgen.joins (
    id text COLLATE "C" PRIMARY KEY,
    joined text COLLATE "C" NOT NULL
);
CREATE INDEX joins_by_call ON asyncgen.joins (joined);

CREATE TABLE asyncgen.departures (
    departed text COLLATE "C",
    token text COLLATE "C",
    PRIMARY KEY (departed, token)
);

CREATE TABLE asyncgen.schedules (
    executor text COLLATE "C",
    function text COLLATE "C",
    expression text COLLATE "C",
    fired_until timestamptz NOT NULL,
    PRIMARY KEY (executor, function, expression)
);

CREATE TABLE asyncgen.removed (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    lowest text COLLATE "C" NOT NULL,
    highest text COLLATE "C" NOT NULL
);

CREATE FUNCTION asyncgen.microseconds(bigint) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT $1 * interval '1 microsecond'
$$;

CREATE FUNCTION asyncgen.one_more(bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT least(greatest($1, 0), 4294967294) + 1
$$;

CREATE TYPE asyncgen.answer AS (item bigint, says text);

CREATE TYPE asyncgen.shown AS (
    position bigint, id text, executor text, function text, state text, arguments bytea,
    result bytea, key text, priority bigint, failures bigint, crashes bigint, code bigint,
    message bytea, cancel_requested boolean, claim bigint, worker text, created timestamptz,
    due timestamptz, ended timestamptz);

CREATE FUNCTION asyncgen.cut(text) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN octet_length($1) <= 16777217 THEN convert_to($1, 'SQL_ASCII')
        ELSE substr(convert_to(substr($1, 1, 16777217), 'SQL_ASCII'), 1, 16777217) END
$$;

CREATE FUNCTION asyncgen.show(c asyncgen.calls, with_arguments boolean) RETURNS asyncgen.shown
LANGUAGE sql STABLE AS $$
    SELECT ROW(c.position, c.id, c.executor, c.function, c.state,
        CASE WHEN with_arguments THEN asyncgen.cut(c.arguments) END,
        CASE WHEN with_arguments OR c.state >= 'succeeded' THEN asyncgen.cut(c.result) END,
        c.key, c.priority, c.failures, c.crashes, c.code,
        CASE WHEN with_arguments OR c.state >= 'succeeded' THEN asyncgen.cut(c.message) END,
        c.cancel_requested, CASE WHEN c.state = 'running' THEN c.claim END, c.worker,
        c.created, c.due, c.ended)::asyncgen.shown
$$;

CREATE FUNCTION asyncgen.require_format(known bigint) RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
    actual bigint := (SELECT format FROM asyncgen.store);
BEGIN
    IF actual IS DISTINCT FROM known THEN
        RAISE 'it has format %, and this program knows no format newer than %', actual, known
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
END $$;

CREATE FUNCTION asyncgen.use_settings(patience bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    PERFORM set_config('plan_cache_mode', 'force_generic_plan', true),
        set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
        set_config('enable_indexscan', 'on', true), set_config('jit', 'off', true),
        set_config('lock_timeout', least(patience / 2000 + 1, 2147483647)::text, true),
        CASE WHEN current_setting('synchronous_commit') = 'off'
            THEN set_config('synchronous_commit', 'on', true) END;
END $$;

CREATE PROCEDURE asyncgen.begin_writing(known_format bigint, patience bigint)
LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.texteq(pg_catalog.current_setting('transaction_isolation'), 'read committed')
            IS FALSE THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    PERFORM asyncgen.use_settings(patience);
    IF current_setting('transaction_read_only') = 'on' THEN
        RAISE 'the server is read-only' USING ERRCODE = 'read_only_sql_transaction';
    END IF;
    PERFORM asyncgen.require_format(known_format);
END $$;

CREATE FUNCTION asyncgen.force_sync() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM asyncgen.store FOR KEY SHARE;
END $$;

CREATE PROCEDURE asyncgen.finish_writing(news text[]) LANGUAGE plpgsql AS $$
DECLARE
    piece text;
BEGIN
    IF pg_current_xact_id_if_assigned() IS NOT NULL THEN
        PERFORM set_config('client_min_messages', 'warning', true);
        RAISE INFO 'committing' USING ERRCODE = 'AG000';
    END IF;
    COMMIT;
    IF news IS NOT NULL THEN
        FOREACH piece IN ARRAY news LOOP
            PERFORM pg_catalog.pg_notify('asyncgen', piece);
        END LOOP;
        COMMIT;
    END IF;
END $$;

CREATE FUNCTION asyncgen.lock_lines(the_executor text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(1634957678, hashtext(the_executor COLLATE "C"));
END $$;

CREATE FUNCTION asyncgen.holder_of(the_executor text, the_key text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT id FROM asyncgen.calls WHERE lower(executor) = the_executor AND key = the_key
        AND state IN ('ready', 'running', 'retrying'));
END $$;

CREATE FUNCTION asyncgen.pass_key() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    the_executor text := lower(OLD.executor);
    heir text;
BEGIN
    IF NEW.key = OLD.key AND lower(NEW.executor) = the_executor
        AND NEW.state IN ('ready', 'running', 'retrying')
    THEN
        RETURN NULL;
    END IF;
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RAISE 'call % holds a key, which can be passed on only under READ COMMITTED', OLD.id
            USING HINT = 'Start with BEGIN ISOLATION LEVEL READ COMMITTED.',
                ERRCODE = 'invalid_transaction_state';
    END IF;
    PERFORM asyncgen.lock_lines(the_executor);
    SELECT id INTO heir FROM asyncgen.calls
    WHERE lower(executor) = the_executor AND key = OLD.key AND state = 'blocked'
    ORDER BY position LIMIT 1 FOR NO KEY UPDATE;
    IF FOUND AND asyncgen.holder_of(the_executor, OLD.key) IS NULL THEN
        UPDATE asyncgen.calls SET state = 'ready' WHERE id = heir;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER pass_key AFTER UPDATE OR DELETE ON asyncgen.calls FOR EACH ROW
    WHEN (OLD.key IS NOT NULL AND OLD.state BETWEEN 'ready' AND 'retrying')
    EXECUTE FUNCTION asyncgen.pass_key();

CREATE FUNCTION asyncgen.announce_call() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_notify('asyncgen', 'work:' || lower(NEW.executor));
    RETURN NULL;
END $$;
CREATE TRIGGER announce_call AFTER INSERT ON asyncgen.calls FOR EACH ROW WHEN (NEW.state = 'new')
    EXECUTE FUNCTION asyncgen.announce_call();

CREATE FUNCTION asyncgen.insert_calls(
    present timestamptz, ids text[], executors bytea[], functions bytea[], texts bytea[],
    keys bytea[], priorities bigint[], delays bigint[], are_unique boolean[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    inserted bigint;
BEGIN
    INSERT INTO asyncgen.calls
        (id, executor, function, arguments, state, key, priority, due, created, is_unique)
    SELECT n.id, convert_from(n.executor, 'UTF8'), convert_from(n.function, 'UTF8'),
        convert_from(n.arguments, 'UTF8'),
        CASE WHEN n.delay > 0 OR n.key IS NOT NULL THEN 'delayed'::asyncgen.state ELSE 'ready' END,
        convert_from(n.key, 'UTF8'), n.priority,
        CASE WHEN n.delay > 0 THEN present + asyncgen.microseconds(n.delay) END,
        present, n.is_unique
    FROM unnest(ids, executors, functions, texts, keys, priorities, delays, are_unique)
        AS n (id, executor, function, arguments, key, priority, delay, is_unique)
    ON CONFLICT (id) DO NOTHING;
    GET DIAGNOSTICS inserted = ROW_COUNT;
    IF inserted < cardinality(ids) THEN
        PERFORM asyncgen.force_sync();
    END IF;
END $$;

CREATE FUNCTION asyncgen.join_call(the_id text, the_executor text, the_function text, the_text text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    equal text := (SELECT joined FROM asyncgen.joins WHERE id = the_id);
BEGIN
    IF equal IS NOT NULL OR EXISTS (SELECT FROM asyncgen.calls WHERE id = the_id) THEN
        PERFORM asyncgen.force_sync();
        RETURN equal;
    END IF;
    SELECT id INTO equal FROM asyncgen.calls
    WHERE lower(executor) = the_executor AND function = the_function
        AND hashtextextended(arguments, 0) = hashtextextended(the_text, 0) AND arguments = the_text
        AND is_unique AND state < 'succeeded' AND NOT cancel_requested
    LIMIT 1 FOR KEY SHARE;
    IF FOUND THEN
        INSERT INTO asyncgen.joins VALUES (the_id, equal);
    END IF;
    RETURN equal;
END $$;

CREATE FUNCTION asyncgen.add_calls(
    present timestamptz, ids text[], executors bytea[], functions bytea[], texts bytea[],
    keys bytea[], priorities bigint[], delays bigint[], are_unique boolean[])
RETURNS asyncgen.answer[] LANGUAGE plpgsql AS $$
DECLARE
    n record;
    equal text;
    answers asyncgen.answer[];
BEGIN
    IF true <> ALL (are_unique) THEN
        PERFORM asyncgen.insert_calls(
            present, ids, executors, functions, texts, keys, priorities, delays, are_unique);
        RETURN NULL;
    END IF;
    FOR n IN
        SELECT * FROM unnest(ids, executors, functions, texts, keys, priorities, delays, are_unique)
        WITH ORDINALITY AS n (id, executor, function, arguments, key, priority, delay, is_unique)
    LOOP
        equal := CASE WHEN n.is_unique THEN asyncgen.join_call(
            n.id, lower(convert_from(n.executor, 'UTF8') COLLATE "C"),
            convert_from(n.function, 'UTF8'), convert_from(n.arguments, 'UTF8')) END;
        IF equal IS NULL THEN
            PERFORM asyncgen.insert_calls(present, ARRAY[n.id], ARRAY[n.executor],
                ARRAY[n.function], ARRAY[n.arguments], ARRAY[n.key], ARRAY[n.priority],
                ARRAY[n.delay], ARRAY[n.is_unique]);
        ELSE
            answers := array_append(answers, (n.ordinality, equal)::asyncgen.answer);
        END IF;
    END LOOP;
    RETURN answers;
END $$;

CREATE FUNCTION asyncgen.write_calls(
    ids text[], executors bytea[], functions bytea[], texts bytea[], keys bytea[],
    priorities bigint[], delays bigint[], are_unique boolean[], known_format bigint,
    patience bigint)
RETURNS asyncgen.answer[] LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_indexscan = on SET jit = off
SET lock_timeout = 0 AS $$
BEGIN
    PERFORM asyncgen.use_settings(patience);
    PERFORM asyncgen.require_format(known_format);
    IF cardinality(array_positions(are_unique, true)) <= 64 THEN
        PERFORM pg_advisory_xact_lock(hash) FROM (
            SELECT hashtextextended(concat_ws(' ',
                lower(convert_from(executor, 'UTF8') COLLATE "C"),
                convert_from(function, 'UTF8'), convert_from(arguments, 'UTF8')), 0) AS hash
            FROM unnest(executors, functions, texts, are_unique)
                AS n (executor, function, arguments, is_unique)
            WHERE is_unique ORDER BY 1) AS hashes;
    END IF;
    RETURN asyncgen.add_calls(
        clock_timestamp(), ids, executors, functions, texts, keys, priorities, delays, are_unique);
END $$;

CREATE FUNCTION asyncgen.advance_schedule(
    present timestamptz, the_executor text, the_function text, the_expression text,
    firing timestamptz, call_id text, call_executor text, call_text text, call_priority bigint,
    OUT the_date timestamptz, OUT has_fired boolean)
LANGUAGE plpgsql AS $$
BEGIN
    FOR has_lock IN 0..1 LOOP
        SELECT fired_until INTO the_date FROM asyncgen.schedules
        WHERE executor = the_executor AND function = the_function AND expression = the_expression;
        has_fired := coalesce(the_date < firing AND firing <= present, false);
        IF NOT has_fired AND the_date <= present + interval '3 hours' THEN
            RETURN;
        END IF;
        PERFORM asyncgen.lock_lines(the_executor);
    END LOOP;
    the_date := present;
    INSERT INTO asyncgen.schedules VALUES (the_executor, the_function, the_expression, present)
    ON CONFLICT (executor, function, expression) DO UPDATE SET fired_until = present;
    IF has_fired AND NOT EXISTS (
        SELECT FROM asyncgen.calls WHERE lower(executor) = the_executor AND function = the_function
            AND hashtextextended(arguments, 0) = hashtextextended(call_text, 0)
            AND arguments = call_text AND is_unique AND state < 'succeeded')
    THEN
        INSERT INTO asyncgen.calls
            (id, executor, function, arguments, state, priority, created, is_unique)
        VALUES (call_id, call_executor, the_function, call_text, 'ready', call_priority, present,
            true)
        ON CONFLICT (id) DO NOTHING;
    END IF;
END $$;

CREATE FUNCTION asyncgen.end_attempts(
    present timestamptz, the_executor text, ids text[], claims bigint[], states text[],
    results text[], messages text[], codes bigint[], delays bigint[],
    OUT answers asyncgen.answer[], OUT news text[])
LANGUAGE plpgsql AS $$
BEGIN
    WITH changed AS (
        UPDATE asyncgen.calls c SET
            state = CASE WHEN c.cancel_requested AND e.state <> 'succeeded' THEN 'cancelled'
                ELSE e.state::asyncgen.state END,
            result = CASE WHEN e.state = 'succeeded' THEN e.result END,
            code = CASE WHEN e.state = 'succeeded' THEN 0
                WHEN c.cancel_requested AND (e.state = 'ready' OR e.message IS NULL) THEN -70004
                WHEN e.state = 'ready' THEN c.code ELSE e.code END,
            message = CASE WHEN e.state = 'succeeded' THEN NULL
                WHEN c.cancel_requested AND e.state = 'ready' THEN NULL
                WHEN e.state = 'ready' THEN c.message ELSE e.message END,
            failures = CASE WHEN e.state IN ('dead', 'retrying') AND NOT c.cancel_requested
                THEN asyncgen.one_more(c.failures) ELSE c.failures END,
            due = CASE WHEN e.state = 'retrying' AND NOT c.cancel_requested
                THEN present + asyncgen.microseconds(e.delay) ELSE c.due END,
            ended = CASE WHEN c.cancel_requested OR e.state NOT IN ('ready', 'retrying')
                THEN present END,
            claim = NULL
        FROM unnest(ids, claims, states, results, messages, codes, delays)
            WITH ORDINALITY AS e (id, claim, state, result, message, code, delay)
        WHERE c.id BETWEEN e.id AND e.id AND c.claim = e.claim AND c.state::text = 'running'
        RETURNING e.ordinality, c.state, c.key)
    SELECT array_agg((ordinality, state)::asyncgen.answer ORDER BY ordinality),
        CASE WHEN bool_or(state >= 'succeeded') THEN ARRAY['ends:' || the_executor] END ||
        CASE WHEN bool_or(state = 'ready' OR key IS NOT NULL) THEN ARRAY['back:' || the_executor]
            WHEN bool_or(state = 'retrying') THEN ARRAY['work:' || the_executor] END
    INTO answers, news FROM changed;
END $$;

CREATE FUNCTION asyncgen.give_back(present timestamptz, the_executor text, the_claim bigint)
RETURNS text[] LANGUAGE sql AS $$
    SELECT (asyncgen.end_attempts(present, the_executor, array_agg(id::text), array_agg(claim),
        array_agg('ready'::text), NULL, NULL, NULL, NULL)).news
    FROM asyncgen.calls
    WHERE lower(executor) = the_executor AND state = 'running' AND claim = the_claim
$$;

CREATE FUNCTION asyncgen.renew_leases(expiry timestamptz, ids text[], claims bigint[])
RETURNS asyncgen.answer[] LANGUAGE plpgsql AS $$
DECLARE
    answers asyncgen.answer[];
BEGIN
    WITH changed AS (
        UPDATE asyncgen.calls c SET lease = expiry, renewed = clock_timestamp()
        FROM unnest(ids, claims) WITH ORDINALITY AS r (id, claim)
        WHERE c.id BETWEEN r.id AND r.id AND c.claim = r.claim AND c.state::text = 'running'
        RETURNING r.ordinality, c.cancel_requested)
    SELECT array_agg((ordinality, cancel_requested)::asyncgen.answer ORDER BY ordinality)
    INTO answers FROM changed;
    RETURN answers;
END $$;

CREATE FUNCTION asyncgen.lock_call(the_id text) RETURNS asyncgen.calls LANGUAGE plpgsql AS $$
DECLARE
    c asyncgen.calls;
    usual text := current_setting('lock_timeout');
BEGIN
    PERFORM asyncgen.lock_lines(lower(executor)) FROM asyncgen.calls WHERE id = the_id;
    PERFORM set_config('lock_timeout', '25', true);
    SELECT * INTO c FROM asyncgen.calls WHERE id = the_id FOR NO KEY UPDATE;
    PERFORM set_config('lock_timeout', usual, true);
    RETURN c;
END $$;

CREATE FUNCTION asyncgen.cancel_call(
    present timestamptz, the_id text, for_everyone boolean, the_token text,
    OUT effect text, OUT news text[])
LANGUAGE plpgsql AS $$
DECLARE
    c asyncgen.calls := asyncgen.lock_call(the_id);
BEGIN
    IF c.id IS NULL OR c.state >= 'succeeded' THEN
        RETURN;
    END IF;
    IF c.is_unique AND NOT for_everyone THEN
        IF EXISTS (SELECT FROM asyncgen.departures WHERE departed = the_id AND token = the_token)
        THEN
            PERFORM asyncgen.force_sync();
            effect := 'left to others';
            RETURN;
        END IF;
        PERFORM FROM asyncgen.calls WHERE id = the_id FOR UPDATE SKIP LOCKED;
        IF NOT FOUND OR c.callers > 1 - (SELECT count(*) FROM asyncgen.joins WHERE joined = the_id)
        THEN
            UPDATE asyncgen.calls SET callers = greatest(callers, -4294967295) - 1
            WHERE id = the_id;
            INSERT INTO asyncgen.departures SELECT the_id, the_token WHERE the_token IS NOT NULL;
            effect := 'left to others';
            RETURN;
        END IF;
    END IF;
    news := ARRAY['ends:' || lower(c.executor)];
    IF c.state = 'running' THEN
        UPDATE asyncgen.calls SET cancel_requested = true WHERE id = the_id;
        effect := 'asked to stop';
        RETURN;
    END IF;
    UPDATE asyncgen.calls
    SET state = 'cancelled', code = -70004, message = NULL, ended = present
    WHERE id = the_id;
    effect := CASE WHEN c.failures > 0 OR c.crashes > 0 THEN 'between attempts'
        ELSE 'before start' END;
    IF c.key IS NOT NULL THEN
        news := news || ('back:' || lower(c.executor));
    END IF;
END $$;

CREATE FUNCTION asyncgen.reap(present timestamptz, the_executor text, max_crashes bigint)
RETURNS asyncgen.shown[] LANGUAGE plpgsql AS $$
DECLARE
    places tid[];
    reaped asyncgen.shown[];
BEGIN
    places := ARRAY(SELECT ctid FROM asyncgen.calls
        WHERE lower(executor) = the_executor AND state = 'running' AND renewed > clock_timestamp()
            AND isfinite(renewed) AND isfinite(lease) FOR NO KEY UPDATE SKIP LOCKED);
    UPDATE asyncgen.calls SET lease = present + (lease - renewed), renewed = present
    WHERE ctid = ANY (places);

    PERFORM FROM asyncgen.calls
    WHERE lower(executor) = the_executor AND state = 'running' AND lease <= present LIMIT 1;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    PERFORM asyncgen.lock_lines(the_executor);
    places := ARRAY(SELECT ctid FROM asyncgen.calls
        WHERE lower(executor) = the_executor AND state = 'running' AND lease <= present
        ORDER BY lease LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED);
    WITH changed AS (
        UPDATE asyncgen.calls c SET (state, code, message, ended) = (
            SELECT fate, CASE fate WHEN 'ready' THEN c.code WHEN 'dead' THEN -70019 ELSE -70004 END,
                CASE fate WHEN 'ready' THEN c.message
                    WHEN 'dead' THEN 'its worker died as often as max-crashes allows' END,
                CASE WHEN fate <> 'ready' THEN present END
            FROM (SELECT CASE WHEN c.cancel_requested THEN 'cancelled'::asyncgen.state
                WHEN asyncgen.one_more(c.crashes) >= max_crashes THEN 'dead'
                ELSE 'ready' END) AS f (fate)),
            crashes = asyncgen.one_more(c.crashes), claim = NULL
        WHERE ctid = ANY (places) RETURNING c.position, asyncgen.show(c, false) AS shown)
    SELECT array_agg(shown ORDER BY position) INTO reaped FROM changed;
    RETURN reaped;
END $$;

CREATE FUNCTION asyncgen.note_removal() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM gone) THEN
        RETURN NULL;
    END IF;
    DELETE FROM asyncgen.joins
    WHERE joined = ANY (ARRAY(SELECT id::text FROM gone WHERE is_unique));
    DELETE FROM asyncgen.departures
    WHERE departed = ANY (ARRAY(SELECT id::text FROM gone WHERE is_unique));
    WITH merged AS (
        DELETE FROM asyncgen.removed
        WHERE id = ANY (ARRAY(SELECT id FROM asyncgen.removed FOR UPDATE SKIP LOCKED))
        RETURNING lowest, highest)
    INSERT INTO asyncgen.removed (lowest, highest)
    SELECT min(lowest), max(highest)
    FROM (TABLE merged UNION ALL SELECT id, id FROM gone) AS ranges;
    RETURN NULL;
END $$;
CREATE TRIGGER note_removal AFTER DELETE ON asyncgen.calls REFERENCING OLD TABLE AS gone
    FOR EACH STATEMENT EXECUTE FUNCTION asyncgen.note_removal();

CREATE FUNCTION asyncgen.prune(the_executor text, latest timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    places tid[] := ARRAY(
        SELECT place FROM unnest('{cancelled,succeeded}'::asyncgen.state[]) AS s (state), LATERAL (
            SELECT ctid AS place FROM asyncgen.calls c
            WHERE lower(executor) = the_executor AND c.state = s.state AND c.state >= 'succeeded'
                AND coalesce(ended, created) < latest
            ORDER BY coalesce(ended, created) LIMIT 1000 FOR UPDATE SKIP LOCKED) AS old
        LIMIT 1000);
BEGIN
    IF cardinality(places) > 0 THEN
        DELETE FROM asyncgen.calls WHERE ctid = ANY (places);
    END IF;
    RETURN cardinality(places) = 1000;
END $$;

CREATE FUNCTION asyncgen.new_calls(the_executor text, functions text[]) RETURNS asyncgen.shown[]
LANGUAGE plpgsql AS $$
DECLARE
    the_id text;
    next_call asyncgen.shown;
    calls asyncgen.shown[];
    bytes bigint := 0;
BEGIN
    FOR the_id IN
        SELECT n.id FROM unnest(functions) AS f (name), LATERAL (
            SELECT id, position FROM asyncgen.calls
            WHERE lower(executor) = the_executor AND function = f.name AND state = 'new'
            ORDER BY position LIMIT 1000) AS n
        ORDER BY n.position LIMIT 1000
    LOOP
        next_call := (SELECT asyncgen.show(c, true) FROM asyncgen.calls c WHERE id = the_id);
        CONTINUE WHEN next_call.id IS NULL;
        calls := array_append(calls, next_call);
        bytes := bytes + length(next_call.arguments);
        EXIT WHEN bytes > 67108864;
    END LOOP;
    RETURN calls;
END $$;

CREATE FUNCTION asyncgen.classify(the_executor text, ids text[], keys text[], priorities bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM asyncgen.lock_lines(the_executor);
    UPDATE asyncgen.calls c SET state = 'delayed', key = n.key, priority = n.priority
    FROM unnest(ids, keys, priorities) AS n (id, key, priority)
    WHERE c.id BETWEEN n.id AND n.id AND c.state::text = 'new';
END $$;

CREATE FUNCTION asyncgen.first_new(the_executor text, functions text[]) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min(n.position) FROM unnest(functions) AS f (name), LATERAL (
        SELECT position FROM asyncgen.calls
        WHERE lower(executor) = the_executor AND function = f.name AND state = 'new'
        ORDER BY position LIMIT 1) AS n);
END $$;

CREATE FUNCTION asyncgen.next_due(present timestamptz, the_executor text) RETURNS timestamptz
LANGUAGE plpgsql AS $$
BEGIN
    RETURN least(
        (SELECT present FROM asyncgen.calls
            WHERE lower(executor) = the_executor AND state = 'delayed' AND due IS NULL
            ORDER BY position LIMIT 1),
        (SELECT due FROM asyncgen.calls WHERE lower(executor) = the_executor
            AND (state = 'delayed' AND due IS NOT NULL OR state = 'retrying')
            ORDER BY due LIMIT 1));
END $$;

CREATE FUNCTION asyncgen.line_up(present timestamptz, the_executor text, functions text[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    c record;
    moved bigint := 0;
BEGIN
    PERFORM asyncgen.lock_lines(the_executor);
    FOR c IN
        SELECT *, position > (SELECT asyncgen.first_new(the_executor, functions)) AS would_overtake
        FROM (
            (SELECT id, key, state, position, false AS had_delay FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND state = 'delayed' AND due IS NULL
                ORDER BY position LIMIT 1000)
            UNION ALL
            (SELECT id, key, state, position, true FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND due <= present
                    AND (state = 'delayed' AND due IS NOT NULL OR state = 'retrying')
                ORDER BY due, position LIMIT 1000)
            LIMIT 1000) AS due_calls
    LOOP
        EXIT WHEN c.would_overtake;
        UPDATE asyncgen.calls SET
            state = CASE WHEN c.state = 'retrying' OR c.key IS NULL THEN 'ready'::asyncgen.state
                WHEN asyncgen.holder_of(the_executor, c.key) IS NULL THEN 'ready'
                ELSE 'blocked' END,
            position = CASE WHEN c.had_delay AND c.state = 'delayed'
                THEN nextval('asyncgen.positions') ELSE position END
        WHERE id = c.id AND state = c.state;
        moved := moved + 1;
    END LOOP;
    RETURN moved;
END $$;

CREATE FUNCTION asyncgen.mark_claimed(
    places tid[], the_claim bigint, the_worker text, expiry timestamptz)
RETURNS asyncgen.shown[] LANGUAGE plpgsql AS $$
DECLARE
    claimed asyncgen.shown[];
BEGIN
    WITH changed AS (
        UPDATE asyncgen.calls c
        SET state = 'running', claim = the_claim, worker = the_worker, lease = expiry,
            renewed = clock_timestamp()
        WHERE ctid = ANY (places) RETURNING c.priority, c.position, asyncgen.show(c, true) AS shown)
    SELECT array_agg(shown ORDER BY priority DESC, position) INTO claimed FROM changed;
    RETURN claimed;
END $$;

CREATE FUNCTION asyncgen.find_needed(
    the_executor text, functions text[], needed text,
    OUT holder text, OUT place tid, OUT function_number integer)
LANGUAGE plpgsql AS $$
BEGIN
    SELECT CASE WHEN state = 'blocked' THEN asyncgen.holder_of(lower(executor), key)
        WHEN state < 'succeeded' THEN id END
    INTO holder FROM asyncgen.calls WHERE id = needed;
    SELECT ctid, array_position(functions, function::text) INTO place, function_number
    FROM asyncgen.calls
    WHERE id = holder AND state::text = 'ready' AND lower(executor) = the_executor
        AND function = ANY (functions)
    FOR NO KEY UPDATE SKIP LOCKED;
END $$;

CREATE FUNCTION asyncgen.move_bookmark(
    present timestamptz, the_executor text, functions text[], bookmark bigint[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    heading bigint[] := ARRAY[floor(date_part('epoch', present))::bigint,
        hashtextextended(array_to_string(the_executor || functions, ' '), 0)];
    starts bigint[] := CASE WHEN bookmark[:2] = heading THEN bookmark[3:] END;
BEGIN
    RETURN heading || ARRAY(
        SELECT coalesce(
            (SELECT position FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND function = f.name AND state = 'ready'
                    AND priority = 0 AND position >=
                        CASE WHEN f.start > 0 THEN f.start - 1000 ELSE -9223372036854775807 - 1 END
                ORDER BY position LIMIT 1),
            (SELECT position + 0 FROM asyncgen.calls ORDER BY 1 DESC LIMIT 1))
        FROM unnest(functions, starts) AS f (name, start));
END $$;

CREATE FUNCTION asyncgen.choose_calls(
    the_executor text, functions text[], rooms bigint[], starts bigint[], wanted bigint,
    suspect_crashes bigint, takes_suspect boolean,
    OUT places tid[], OUT met_suspect boolean, OUT is_cut_short boolean, OUT has_spare boolean)
LANGUAGE plpgsql AS $$
DECLARE
    c record;
    chosen bigint := 0;
    bytes bigint := 0;
BEGIN
    FOR c IN
        SELECT r.* FROM unnest(functions, rooms, starts) AS f (name, room, start), LATERAL (
            SELECT * FROM (
                SELECT ctid AS place, priority, position, crashes, octet_length(arguments) AS size
                FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND function = f.name AND state = 'ready'
                    AND priority > 0
                ORDER BY priority DESC, position FOR NO KEY UPDATE SKIP LOCKED) AS urgent
            UNION ALL SELECT * FROM (
                SELECT ctid, priority, position, crashes, octet_length(arguments)
                FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND function = f.name AND state = 'ready'
                    AND priority = 0 AND position >= f.start
                ORDER BY position FOR NO KEY UPDATE SKIP LOCKED) AS usual
            UNION ALL SELECT * FROM (
                SELECT ctid, priority, position, crashes, octet_length(arguments)
                FROM asyncgen.calls
                WHERE lower(executor) = the_executor AND function = f.name AND state = 'ready'
                    AND priority < 0
                ORDER BY priority DESC, position FOR NO KEY UPDATE SKIP LOCKED) AS patient
            LIMIT greatest(least(f.room, wanted), 0)) AS r
        ORDER BY r.priority DESC, r.position
    LOOP
        is_cut_short := bytes > 268435456;
        has_spare := chosen = wanted OR is_cut_short;
        EXIT WHEN has_spare;
        IF greatest(c.crashes, 0) >= suspect_crashes THEN
            IF takes_suspect AND chosen = 0 THEN
                places := ARRAY[c.place];
            ELSE
                met_suspect := true;
            END IF;
            has_spare := places IS NOT NULL;
            EXIT;
        END IF;
        places := array_append(places, c.place);
        chosen := chosen + 1;
        bytes := bytes + least(c.size, 16777217);
    END LOOP;
END $$;

CREATE PROCEDURE asyncgen.turn(
    call_ids text[], call_executors bytea[], call_functions bytea[], call_texts bytea[],
    call_keys bytea[], call_priorities bigint[], call_delays bigint[], calls_are_unique boolean[],
    known_format bigint, patience bigint, client bigint, is_repeat boolean, is_prepared boolean,
    executor_name text, lease_length bigint, doubtful_claim bigint, keep_results bigint,
    announces boolean,
    ending_ids text[], ending_claims bigint[], ending_states text[], ending_results text[],
    ending_messages text[], ending_codes bigint[], ending_delays bigint[],
    renewal_ids text[], renewal_claims bigint[],
    cancel_ids text[], cancels_for_everyone boolean[], cancel_tokens text[],
    schedule_functions text[], schedule_expressions text[], schedule_firings bigint[],
    schedule_ids text[], schedule_texts text[], schedule_priorities bigint[],
    the_claim bigint, the_worker text, functions text[], rooms bigint[], max_crashes bigint,
    latest_date bigint,
    new_ids text[], new_keys text[], new_priorities bigint[], needed_ids text[],
    wanted bigint, suspect_crashes bigint, takes_suspect boolean, INOUT bookmark bigint[],
    INOUT present timestamptz = NULL, INOUT has_more boolean = NULL,
    INOUT unclassified asyncgen.shown[] = NULL, INOUT dates timestamptz[] = NULL,
    INOUT endings asyncgen.answer[] = NULL, INOUT renewals asyncgen.answer[] = NULL,
    INOUT joins asyncgen.answer[] = NULL, INOUT effects asyncgen.answer[] = NULL,
    INOUT reaped asyncgen.shown[] = NULL, INOUT holders asyncgen.answer[] = NULL,
    INOUT claimed asyncgen.shown[] = NULL, INOUT met_suspect boolean = NULL,
    INOUT next_due timestamptz = NULL, INOUT next_expiry timestamptz = NULL)
LANGUAGE plpgsql AS $$
DECLARE
    the_executor text;
    expiry timestamptz;
    news text[];
    has_work boolean;
    has_older_work boolean := announces;
    step record;
    moved bigint;
BEGIN
    CALL asyncgen.begin_writing(known_format, patience);
    the_executor := lower(executor_name COLLATE "C");
    PERFORM pg_advisory_xact_lock(client);

    IF NOT is_prepared THEN
        IF functions IS NOT NULL THEN
            unclassified := asyncgen.new_calls(the_executor, functions);
        END IF;
        IF schedule_ids IS NOT NULL THEN
            dates := ARRAY(
                SELECT (SELECT fired_until FROM asyncgen.schedules s WHERE s.executor = the_executor
                    AND s.function = n.function AND s.expression = n.expression)
                FROM unnest(schedule_functions, schedule_expressions) AS n (function, expression));
        END IF;
        IF unclassified IS NOT NULL OR dates IS NOT NULL THEN
            COMMIT;
            RETURN;
        END IF;
    END IF;

    present := clock_timestamp();
    expiry := present + asyncgen.microseconds(lease_length);
    IF is_repeat THEN
        PERFORM asyncgen.force_sync();
    END IF;
    IF doubtful_claim <> 0 THEN
        news := asyncgen.give_back(present, the_executor, doubtful_claim);
    END IF;
    IF ending_ids IS NOT NULL THEN
        step := asyncgen.end_attempts(present, the_executor, ending_ids, ending_claims,
            ending_states, ending_results, ending_messages, ending_codes, ending_delays);
        endings := step.answers;
        news := news || step.news;
    END IF;
    IF renewal_ids IS NOT NULL THEN
        renewals := asyncgen.renew_leases(expiry, renewal_ids, renewal_claims);
    END IF;

    IF call_ids IS NOT NULL THEN
        FOR step IN
            SELECT lower(convert_from(executor, 'UTF8') COLLATE "C") AS name,
                bool_or(is_unique) AS has_unique
            FROM unnest(call_executors, calls_are_unique) AS n (executor, is_unique)
            GROUP BY executor ORDER BY 1
        LOOP
            news := news ||
                (CASE WHEN cardinality(call_ids) < 500 THEN 'work:' ELSE 'back:' END || step.name);
            IF step.has_unique THEN
                PERFORM asyncgen.lock_lines(step.name);
            END IF;
        END LOOP;
        joins := asyncgen.add_calls(present, call_ids, call_executors, call_functions, call_texts,
            call_keys, call_priorities, call_delays, calls_are_unique);
    END IF;
    FOR i IN 1..coalesce(cardinality(cancel_ids), 0) LOOP
        step := asyncgen.cancel_call(
            present, cancel_ids[i], cancels_for_everyone[i], cancel_tokens[i]);
        effects := array_append(effects, (i, step.effect)::asyncgen.answer);
        news := news || step.news;
    END LOOP;
    FOR i IN 1..coalesce(cardinality(schedule_ids), 0) LOOP
        step := asyncgen.advance_schedule(present, the_executor, schedule_functions[i],
            schedule_expressions[i], to_timestamp(0) + asyncgen.microseconds(schedule_firings[i]),
            schedule_ids[i], executor_name, schedule_texts[i], schedule_priorities[i]);
        dates := array_append(dates, step.the_date);
        has_work := has_work OR step.has_fired;
    END LOOP;

    IF max_crashes IS NOT NULL AND present <= to_timestamp(0) + asyncgen.microseconds(latest_date)
    THEN
        reaped := asyncgen.reap(present, the_executor, max_crashes);
        IF reaped IS NOT NULL THEN
            has_older_work := true;
            has_more := cardinality(reaped) = 1000;
            news := news || ('ends:' || the_executor);
        END IF;
    END IF;
    IF new_ids IS NOT NULL THEN
        PERFORM asyncgen.classify(the_executor, new_ids, new_keys, new_priorities);
        has_work := true;
    END IF;
    IF the_claim IS NOT NULL THEN
        next_due := asyncgen.next_due(present, the_executor);
        IF next_due <= present THEN
            moved := asyncgen.line_up(present, the_executor, functions);
            has_older_work := has_older_work OR moved > 0;
            has_more := has_more OR moved = 1000;
            next_due := asyncgen.next_due(present, the_executor);
        END IF;
        IF is_prepared THEN
            has_more := has_more OR asyncgen.first_new(the_executor, functions) IS NOT NULL;
        END IF;
    END IF;

    IF has_older_work OR 'back:' || the_executor = ANY (news) THEN
        news := news || ('back:' || the_executor);
        bookmark := NULL;
    END IF;
    FOR i IN 1..coalesce(cardinality(needed_ids), 0) LOOP
        step := asyncgen.find_needed(the_executor, functions, needed_ids[i]);
        holders := array_append(holders, (i, step.holder)::asyncgen.answer);
        IF step.place IS NOT NULL THEN
            claimed := claimed ||
                asyncgen.mark_claimed(ARRAY[step.place], the_claim, the_worker, expiry);
            rooms[step.function_number] := rooms[step.function_number] - 1;
        END IF;
    END LOOP;
    IF wanted > 0 AND functions IS NOT NULL THEN
        bookmark := asyncgen.move_bookmark(present, the_executor, functions, bookmark);
        step := asyncgen.choose_calls(the_executor, functions, rooms, bookmark[3:], wanted,
            suspect_crashes, takes_suspect AND claimed IS NULL);
        IF step.places IS NOT NULL THEN
            claimed := claimed || asyncgen.mark_claimed(step.places, the_claim, the_worker, expiry);
        END IF;
        met_suspect := step.met_suspect;
        has_more := has_more OR step.is_cut_short;
        has_work := has_work OR step.has_spare;
    END IF;
    IF max_crashes IS NOT NULL THEN
        next_expiry := (SELECT lease FROM asyncgen.calls
            WHERE lower(executor) = the_executor AND state = 'running' ORDER BY lease LIMIT 1);
    END IF;

    IF keep_results IS NOT NULL THEN
        has_more := asyncgen.prune(the_executor, present - asyncgen.microseconds(keep_results))
            OR has_more;
    END IF;
    IF has_work THEN
        news := news || ('work:' || the_executor);
    END IF;
    CALL asyncgen.finish_writing(news);
END $$;

CREATE FUNCTION asyncgen.look_up(known_format bigint, ids text[], with_arguments boolean)
RETURNS asyncgen.shown[] LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    the_id text;
    next_call asyncgen.shown;
    calls asyncgen.shown[];
    bytes bigint := 0;
BEGIN
    PERFORM asyncgen.require_format(known_format);
    FOREACH the_id IN ARRAY ids LOOP
        next_call := (SELECT asyncgen.show(c, with_arguments) FROM asyncgen.calls c
            WHERE id = the_id);
        IF next_call.id IS NULL THEN
            next_call.state := CASE WHEN EXISTS (SELECT FROM asyncgen.removed
                WHERE the_id BETWEEN lowest AND highest) THEN 'expired' ELSE 'unknown' END;
        END IF;
        calls := array_append(calls, next_call);
        bytes := bytes + pg_column_size(next_call);
        EXIT WHEN bytes > 16777216;
    END LOOP;
    RETURN calls;
END $$;

CREATE FUNCTION asyncgen.is_among(state asyncgen.state, states bigint) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT states >> (array_position(enum_range(state), state) - 1) & 1 = 1
$$;

CREATE FUNCTION asyncgen.matching(
    the_id text, the_executor text, the_function text, states bigint, older_than bigint)
RETURNS TABLE (c asyncgen.calls, place bigint) LANGUAGE sql STABLE AS $$
    SELECT c, position + 0 FROM asyncgen.calls c
    WHERE (the_id IS NULL OR id = the_id)
        AND (the_executor IS NULL OR lower(executor) = lower(the_executor COLLATE "C"))
        AND (the_function IS NULL OR function = the_function)
        AND (older_than = 0 OR CASE WHEN state >= 'succeeded' THEN coalesce(ended, created)
            ELSE created END <= statement_timestamp() - asyncgen.microseconds(older_than))
        AND (states = 0
            OR states & 1 <> 0 AND state = 'new'
            OR states & 2 <> 0 AND state = 'delayed' AND due IS NULL
            OR states & 2 <> 0 AND state = 'delayed' AND due IS NOT NULL
            OR states & 4 <> 0 AND state = 'blocked'
            OR states & 8 <> 0 AND state = 'ready'
            OR states & 16 <> 0 AND state = 'running'
            OR states & 32 <> 0 AND state = 'retrying'
            OR states & 64 <> 0 AND state = 'succeeded'
            OR states & 128 <> 0 AND state = 'cancelled'
            OR states & 256 <> 0 AND state = 'dead')
$$;

CREATE FUNCTION asyncgen.list(
    known_format bigint, the_id text, the_executor text, the_function text, states bigint,
    older_than bigint, start bigint, most bigint)
RETURNS asyncgen.shown[] LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    ids text[];
BEGIN
    PERFORM asyncgen.require_format(known_format);
    ids := ARRAY(
        SELECT (c).id FROM asyncgen.matching(the_id, the_executor, the_function, states, older_than)
        WHERE place >= start ORDER BY place LIMIT most);
    RETURN asyncgen.look_up(known_format, ids, true);
END $$;

CREATE TYPE asyncgen.tally AS (
    executor text, function text, state text, calls bigint, since timestamptz,
    present timestamptz);

CREATE FUNCTION asyncgen.count(
    known_format bigint, the_id text, the_executor text, the_function text, states bigint,
    older_than bigint)
RETURNS asyncgen.tally[] LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    PERFORM asyncgen.require_format(known_format);
    RETURN ARRAY(
        SELECT (min(executor), function, state, count(*),
            min(since) FILTER (WHERE state IN ('ready', 'blocked')),
            statement_timestamp())::asyncgen.tally
        FROM (
            SELECT (c).executor, (c).function, coalesce((c).due, (c).created) AS since,
                CASE WHEN (c).state > 'delayed' THEN (c).state
                    WHEN (c).due > statement_timestamp() THEN 'delayed' ELSE 'ready' END AS state
            FROM asyncgen.matching(the_id, the_executor, the_function, states, older_than)) AS m
        GROUP BY lower(executor), function, state ORDER BY lower(executor), function, state);
END $$;

CREATE FUNCTION asyncgen.retry_call(present timestamptz, c asyncgen.calls) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF c.state < 'succeeded' THEN
        UPDATE asyncgen.calls SET due = present WHERE id = c.id AND due > present;
        RETURN;
    END IF;
    DELETE FROM asyncgen.joins WHERE joined = c.id;
    DELETE FROM asyncgen.departures WHERE departed = c.id;
    UPDATE asyncgen.calls SET state = 'new', position = DEFAULT, created = present, due = NULL,
        ended = NULL, failures = 0, crashes = 0, code = 0, message = NULL, result = NULL,
        is_unique = false, callers = 1, cancel_requested = false, claim = NULL
    WHERE id = c.id;
END $$;

CREATE PROCEDURE asyncgen.change(
    known_format bigint, the_id text, the_executor text, the_function text, states bigint,
    older_than bigint, patience bigint, verb text,
    INOUT start bigint, INOUT last bigint, INOUT began timestamptz, INOUT changed bigint = 0)
LANGUAGE plpgsql AS $$
DECLARE
    ids text[];
    executors text[];
    next_id text;
    locked asyncgen.calls;
BEGIN
    CALL asyncgen.begin_writing(known_format, patience);
    last := coalesce(last, (SELECT max(position + 0) FROM asyncgen.calls));
    began := coalesce(began, clock_timestamp());
    SET LOCAL plan_cache_mode = force_custom_plan;
    SET LOCAL enable_bitmapscan = on;
    SELECT array_agg(id ORDER BY place), array_agg(DISTINCT executor),
        CASE WHEN count(*) = 200 AND max(place) < 9223372036854775807 THEN max(place) + 1 END
    INTO ids, executors, start FROM (
        SELECT (c).id, lower((c).executor) AS executor, place
        FROM asyncgen.matching(the_id, the_executor, the_function, states, older_than)
        WHERE place >= start AND (place <= last OR verb = 'cancel' AND (c).created <= began)
        ORDER BY place LIMIT 200) AS page;
    PERFORM asyncgen.use_settings(patience);

    IF verb = 'purge' THEN
        DELETE FROM asyncgen.calls WHERE id = ANY (ARRAY(
            SELECT id FROM asyncgen.calls WHERE id = ANY (ids) AND asyncgen.is_among(state, states)
            FOR UPDATE SKIP LOCKED));
        GET DIAGNOSTICS changed = ROW_COUNT;
        executors := NULL;
    ELSIF ids IS NOT NULL THEN
        PERFORM asyncgen.lock_lines(name) FROM unnest(executors) AS name;
        FOREACH next_id IN ARRAY ids LOOP
            locked := asyncgen.lock_call(next_id);
            CONTINUE WHEN asyncgen.is_among(locked.state, states) IS NOT TRUE;
            IF verb = 'retry' THEN
                PERFORM asyncgen.retry_call(clock_timestamp(), locked);
            ELSE
                PERFORM asyncgen.cancel_call(clock_timestamp(), next_id, true, NULL);
            END IF;
            changed := changed + 1;
        END LOOP;
    END IF;
    executors := ARRAY(SELECT kind || name
        FROM unnest(executors) AS name, unnest('{back:,ends:}'::text[]) AS kind);
    CALL asyncgen.finish_writing(executors);
END $$;

INSERT INTO asyncgen.removed (lowest, highest) VALUES (lpad('1', 32, '0'), lpad('1', 32, '0'));
INSERT INTO asyncgen.schedules VALUES ('jobs', 'g', '0 * * * *', to_timestamp(1700000000));
INSERT INTO asyncgen.calls (position, id, executor, function, arguments, state, key, created, due,
    ended, failures, code, message, result, is_unique, worker)
SELECT n, lpad(to_hex(n), 32, '0'), 'jobs', 'f', arguments, state::asyncgen.state, key,
    to_timestamp(1700000000), to_timestamp(due), to_timestamp(ended), failures, code, message,
    result, is_unique, worker
FROM (VALUES
    (2, '{"n":2}', 'succeeded', NULL, NULL, 1700000001, 0, 0, NULL, '{"result":42}', false, 'host:1'),
    (3, '{"n":3}', 'cancelled', NULL, NULL, 1700000001, 0, -70004, NULL, NULL, false, NULL),
    (4, '{"n":4}', 'dead', NULL, NULL, 1700000001, 6, 5, 'broken', NULL, false, 'host:1'),
    (5, '{"n":5}', 'retrying', NULL, 1700000002, NULL, 1, 5, 'again', NULL, false, 'host:1'),
    (6, '{"n":6}', 'running', NULL, NULL, NULL, 0, 0, NULL, NULL, false, 'host:1'),
    (7, '{"n":7}', 'ready', 'k', NULL, NULL, 0, 0, NULL, NULL, false, NULL),
    (8, '{"n":8}', 'blocked', 'k', NULL, NULL, 0, 0, NULL, NULL, false, NULL),
    (9, '{"n":9}', 'delayed', NULL, 1700000003, NULL, 0, 0, NULL, NULL, true, NULL),
    (10, '{"priority":1}', 'new', NULL, NULL, NULL, 0, 0, NULL, NULL, false, NULL)
) AS c (n, arguments, state, key, due, ended, failures, code, message, result, is_unique, worker);
UPDATE asyncgen.calls
SET claim = 77, renewed = to_timestamp(1700000000), lease = to_timestamp(1700000030)
WHERE state = 'running';
INSERT INTO asyncgen.joins VALUES (lpad('c', 32, '0'), lpad('9', 32, '0'));
INSERT INTO asyncgen.departures VALUES (lpad('9', 32, '0'), lpad('d', 32, '0'));
SELECT setval('asyncgen.positions', 10);
COMMIT;
