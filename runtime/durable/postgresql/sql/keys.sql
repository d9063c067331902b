-- Each executor has a lock on its lines. A transaction holds it, until it ends, to give a key to a
-- call, to block a call, to cancel one, to look for an equal unique one or to fire a schedule.
--
-- Say that A ends the holder of a key while B blocks another call behind it. If B has the lock
-- first, A then sees the blocked call and passes the key to it. If A has it first, B sees that the
-- key is free. Both rely on READ COMMITTED, where each statement sees all that has been committed.
-- Inserting a call with a key takes no lock, because the call waits as `delayed` for a worker.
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

-- The triggers also serve other programs, so their functions bring their own settings.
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

-- The server parses the condition anew for every statement, so it is kept short.
CREATE TRIGGER pass_key AFTER UPDATE OR DELETE ON asyncgen.calls FOR EACH ROW
    WHEN (OLD.key IS NOT NULL AND OLD.state BETWEEN 'ready' AND 'retrying')
    EXECUTE FUNCTION asyncgen.pass_key();
