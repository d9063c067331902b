CREATE FUNCTION asyncgen.announce_call() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_notify('asyncgen', 'work:' || lower(NEW.executor));
    RETURN NULL;
END $$;
CREATE TRIGGER announce_call AFTER INSERT ON asyncgen.calls FOR EACH ROW WHEN (NEW.state = 'new')
    EXECUTE FUNCTION asyncgen.announce_call();

-- Inserts calls without joining any. Their text comes as bytes of UTF-8, because a program's own
-- connection may have any encoding.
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

-- Returns the id of the call that a unique one joins, or NULL if it is to be inserted.
CREATE FUNCTION asyncgen.join_call(the_id text, the_executor text, the_function text, the_text text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    equal text := (SELECT joined FROM asyncgen.joins WHERE id = the_id);
BEGIN
    IF equal IS NOT NULL OR EXISTS (SELECT FROM asyncgen.calls WHERE id = the_id) THEN
        PERFORM asyncgen.force_sync();
        RETURN equal;
    END IF;
    -- This lock holds up no worker. It shows cancel_call() that a caller is on its way.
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

-- Inserts calls or joins them to others, and answers with the ids that were joined.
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

-- add_calls() in a program's own transaction, which may stay open for long, and so takes no lock
-- that a turn needs. Naming the settings here makes them revert when the function returns.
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
    -- Such transactions wait for each other over equal unique calls. The server has room for only
    -- so many locks, so a larger batch goes without.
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

-- Fires a schedule if `firing` has come and no one else has fired it. Returns the new date.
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
