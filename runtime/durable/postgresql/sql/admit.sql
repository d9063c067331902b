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
