-- Two spellings below leave the planner one choice, a look-up in the primary key for each item:
-- BETWEEN rules out hash and merge joins, and state::text rules out the partial indexes.
-- -70004 is ASYNC_ECANCELLED, and -70019 is ASYNC_ECRASHED.

-- Answers with the state that each call has been given, unless its ending is refused.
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

-- Answers whether each call has been asked to stop, unless its claim is lost.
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

-- Takes the lock on the call's lines and then the row's. A turn that ends the call takes them in
-- the other order, so this gives way long before the server would look for a deadlock.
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

-- The effect is NULL if there is no such live call.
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
        -- This skips the row only if an open transaction has joined the call.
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

-- Deals with up to 1000 calls whose leases have run out.
CREATE FUNCTION asyncgen.reap(present timestamptz, the_executor text, max_crashes bigint)
RETURNS asyncgen.shown[] LANGUAGE plpgsql AS $$
DECLARE
    places tid[];
    reaped asyncgen.shown[];
BEGIN
    -- A lease that began in the future shows that the clock has been set back. It begins again now.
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

-- Removes up to 1000 calls that ended before then, and returns whether it stopped at that many.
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
