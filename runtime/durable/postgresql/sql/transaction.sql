-- What the routines that follow share. They are for libasyncgen-durable, not for other programs.
-- Durations come as microseconds, an empty list as NULL, and `the_executor` in lower case.

CREATE FUNCTION asyncgen.microseconds(bigint) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT $1 * interval '1 microsecond'
$$;

-- Counts one more, whatever number the row holds.
CREATE FUNCTION asyncgen.one_more(bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT least(greatest($1, 0), 4294967294) + 1
$$;

-- What the store says of one item of a list, counting from 1.
CREATE TYPE asyncgen.answer AS (item bigint, says text);

-- A call as the library reads it.
CREATE TYPE asyncgen.shown AS (
    position bigint, id text, executor text, function text, state text, arguments bytea,
    result bytea, key text, priority bigint, failures bigint, crashes bigint, code bigint,
    message bytea, cancel_requested boolean, claim bigint, worker text, created timestamptz,
    due timestamptz, ended timestamptz);

-- A text's bytes, cut at one more than the library accepts.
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

-- The settings last until the transaction ends.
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

-- The library changes the store with one CALL of a procedure that starts with this and ends with
-- finish_writing(). The server commits before it replies, so a client that is paused or cut off
-- cannot make it keep any lock.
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

-- Makes the transaction write to the log, so that its commit waits for the disk and for any
-- synchronous standby. That covers every earlier commit too.
CREATE FUNCTION asyncgen.force_sync() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM asyncgen.store FOR KEY SHARE;
END $$;

-- Each piece of news is `ends:`, `work:` or `back:`, and an executor in lower case. The last is
-- work that may lie before a worker's bookmark. News is sent in a transaction of its own, because
-- NOTIFY holds a global lock until its commit has been synced.
CREATE PROCEDURE asyncgen.finish_writing(news text[]) LANGUAGE plpgsql AS $$
DECLARE
    piece text;
BEGIN
    IF pg_current_xact_id_if_assigned() IS NOT NULL THEN
        -- An error before this message has changed nothing. A warning after it says that the server
        -- stopped waiting for a synchronous standby.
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
