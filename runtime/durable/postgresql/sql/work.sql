-- The first 1000 new calls of some functions, or as many as have 64 MB of arguments.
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

-- The position of the first new call of some functions, if there is one.
CREATE FUNCTION asyncgen.first_new(the_executor text, functions text[]) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min(n.position) FROM unnest(functions) AS f (name), LATERAL (
        SELECT position FROM asyncgen.calls
        WHERE lower(executor) = the_executor AND function = f.name AND state = 'new'
        ORDER BY position LIMIT 1) AS n);
END $$;

-- The earliest date of a delayed or retrying call. One that has no date is due at present.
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

-- Makes up to 1000 calls that are due ready or blocked, and returns how many.
CREATE FUNCTION asyncgen.line_up(present timestamptz, the_executor text, functions text[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    c record;
    moved bigint := 0;
BEGIN
    PERFORM asyncgen.lock_lines(the_executor);
    -- One statement finds the calls and the first new one, so that it sees them at the same moment.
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

-- Claims rows that the transaction has locked, and shows them in the order for claiming.
CREATE FUNCTION asyncgen.mark_claimed(
    places tid[], the_claim bigint, the_worker text, expiry timestamptz)
RETURNS asyncgen.shown[] LANGUAGE plpgsql AS $$
DECLARE
    claimed asyncgen.shown[];
BEGIN
    WITH changed AS (
        UPDATE asyncgen.calls c
        SET state = 'running', claim = the_claim, worker = the_worker, lease = expiry
        WHERE ctid = ANY (places) RETURNING c.priority, c.position, asyncgen.show(c, true) AS shown)
    SELECT array_agg(shown ORDER BY priority DESC, position) INTO claimed FROM changed;
    RETURN claimed;
END $$;

-- Finds the live call that stands for a needed one, and locks it if it can be claimed.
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

-- Locks the first ready calls of each function, and chooses the first of them all. It stops at 256
-- MB of arguments, and then sets `is_cut_short`. It sets `has_spare` if it has locked more than it
-- chose, since other workers may have skipped those.
CREATE FUNCTION asyncgen.choose_calls(
    the_executor text, functions text[], rooms bigint[], wanted bigint, suspect_crashes bigint,
    takes_suspect boolean,
    OUT places tid[], OUT met_suspect boolean, OUT is_cut_short boolean, OUT has_spare boolean)
LANGUAGE plpgsql AS $$
DECLARE
    c record;
    chosen bigint := 0;
    bytes bigint := 0;
BEGIN
    FOR c IN
        SELECT r.* FROM unnest(functions, rooms) AS f (name, room), LATERAL (
            SELECT ctid AS place, priority, position, crashes, octet_length(arguments) AS size
            FROM asyncgen.calls
            WHERE lower(executor) = the_executor AND function = f.name AND state = 'ready'
            ORDER BY priority DESC, position LIMIT greatest(least(f.room, wanted), 0)
            FOR NO KEY UPDATE SKIP LOCKED) AS r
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
