-- Claims rows that the transaction has locked, and shows them in the order for claiming.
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

-- A claimed call stays in calls_ready as a dead entry until the next vacuum, and an old snapshot
-- can put that off for hours. So that a search need not step over all those entries, each worker
-- keeps a bookmark: the second in which it was made, a hash of the functions, and for each function
-- the position of its first ready call of priority 0, or else the last position of all.
--
-- The next search starts 1000 positions before that, which allows for inserts that commit out of
-- order. Whoever makes an older call ready sends the news `back:`, and workers then drop their
-- bookmarks. In case that news is missed, a bookmark lasts only until its second is over.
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

-- Locks the first ready calls of each function, and chooses the first of them all. It stops at 256
-- MB of arguments, and then sets `is_cut_short`. It sets `has_spare` if it has locked more than it
-- chose, since other workers may have skipped those.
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
