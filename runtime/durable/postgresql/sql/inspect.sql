-- Shows the calls in order, and stops early once they come to 16 MB.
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

-- `states` has a bit for each state.
CREATE FUNCTION asyncgen.is_among(state asyncgen.state, states bigint) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT states >> (array_position(enum_range(state), state) - 1) & 1 = 1
$$;

-- The callers plan each query afresh. The planner then drops the conditions that are not in use,
-- and matches each state to its index.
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

-- A page of calls from a position on. It stops early once they come to 16 MB.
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

-- Retries, cancels or purges the next 200 matching calls from the position `start`. It moves that
-- on, or makes it NULL at the end. The first page sets `last` and `began`, so that later pages
-- leave newer calls alone. But a call that has moved to the end on falling due is still cancelled.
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
