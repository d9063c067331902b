-- Checks the ledger against the store, and prints a line for each broken promise. It reads `events`,
-- which is the ledger without its padding, and `stored`, from `asyncgen-jobs list --json`.
--
--   offered                      a producer is about to make a call; `number` is its delay in ms
--   batched                      the call is in the batch that `id` names, which has `number` calls
--   accepted, refused, doubted   what the producer was told
--   read                         its future gave `number`
--   started                      a body began attempt `number`
--   succeeded, failed, stopped   it is about to return; `stopped` means because it was asked to
--   killed, signalled            the process is about to get SIGKILL, or SIGTERM
--   hurried                      as `signalled`, but its await-termination is too short for a body
--   isolated                     the process is about to be paused, or cut off from its store
--   outage, restored             between these two, nobody may be able to use the store
--   stepped                      the store's clock is about to be set
CREATE TABLE events (event TEXT, pid INTEGER, name TEXT, id TEXT, number INTEGER, micros INTEGER);
CREATE TABLE stored (json TEXT);
.separator " "
.import events events
.mode ascii
.separator "\037" "\n"
.import stored stored
.mode list
CREATE INDEX by_name ON events (name, event);
CREATE INDEX by_process ON events (event, pid);

CREATE TABLE calls AS
SELECT json ->> 'id' AS id, json ->> 'function' AS function, json ->> 'state' AS state,
    json ->> 'failures' AS failures, json ->> 'crashes' AS crashes,
    json ->> 'result' ->> 'result' AS result,
    json ->> 'arguments' ->> 'name' AS name, json ->> 'arguments' ->> 'key' AS key,
    coalesce(json ->> 'arguments' ->> 'failures', 0) AS planned_failures
FROM stored WHERE function <> 'tick';
CREATE INDEX calls_by_name ON calls (name);

-- One row for each time that a body ran. `began` and `ended` are lines of the ledger.
CREATE TABLE runs AS
SELECT start.name, start.id, start.pid, start.rowid AS began, start.micros, calls.key,
    finish.rowid AS ended, finish.event AS outcome
FROM events AS start LEFT JOIN calls USING (name)
LEFT JOIN events AS finish ON finish.rowid = (
    SELECT min(rowid) FROM events INDEXED BY by_name
    WHERE name = start.name AND event IN ('succeeded', 'failed', 'stopped')
        AND pid = start.pid AND number = start.number AND rowid > start.rowid)
WHERE start.event = 'started';
CREATE INDEX runs_by_name ON runs (name);

-- Each run, with the next run of its call and the next run of its key.
CREATE TABLE pairs AS
SELECT *, 'call' AS kind, lead(began) OVER (PARTITION BY name ORDER BY began) AS next FROM runs
UNION ALL
SELECT *, 'key', lead(began) OVER (PARTITION BY key ORDER BY began) FROM runs WHERE key NOTNULL;
-- Only those are kept in which the first run's worker had no reason to lose its lease, or to give up
-- on the body, which a hurried one does after a second.
DELETE FROM pairs WHERE next ISNULL
    OR EXISTS (SELECT 1 FROM events
        WHERE event IN ('killed', 'isolated') AND pid = pairs.pid AND rowid < next)
    OR EXISTS (SELECT 1 FROM events WHERE event = 'hurried' AND pid = pairs.pid
        AND micros + 1000000 <= (SELECT micros FROM events WHERE rowid = next))
    OR (SELECT count(*) FROM events WHERE event = 'outage' AND rowid < next)
        > (SELECT count(*) FROM events WHERE event = 'restored' AND rowid < began);

CREATE VIEW answers AS
SELECT event, events.name, events.id AS told, calls.id AS stored, number, result
FROM events LEFT JOIN calls USING (name) WHERE event IN ('accepted', 'refused', 'read');

SELECT 'no call was accepted' WHERE NOT EXISTS (SELECT 1 FROM events WHERE event = 'accepted');
SELECT 'lost', name FROM answers WHERE event = 'accepted' AND stored IS NOT told;
SELECT 'stored though refused', name FROM answers WHERE event = 'refused' AND stored NOTNULL;
SELECT 'stored twice', name FROM calls GROUP BY name HAVING count(*) > 1;
SELECT 'ran without being stored', runs.name FROM runs LEFT JOIN calls USING (name)
WHERE calls.id IS NOT runs.id;
SELECT 'part of a batch', events.id FROM events JOIN calls USING (name) WHERE event = 'batched'
GROUP BY events.id HAVING count(*) <> number;

SELECT 'in the wrong state', name, state FROM calls
WHERE state <> iif(function = 'crash', 'dead', 'succeeded');
SELECT 'not the result of its last run', name, result FROM calls
WHERE state = 'succeeded' AND (result, 'succeeded') IS NOT (
    SELECT pid, outcome FROM runs WHERE name = calls.name ORDER BY began DESC);
SELECT 'a future disagrees with the store', name, number FROM answers
WHERE event = 'read' AND number IS NOT result;
-- A crash counts as an attempt, so it may take the place of a planned failure.
SELECT 'the wrong number of failures', name, failures FROM calls
WHERE failures NOT BETWEEN planned_failures - crashes AND planned_failures;
SELECT 'a crash though nothing went wrong', name FROM calls WHERE crashes
    AND NOT EXISTS (SELECT 1 FROM events WHERE event IN ('killed', 'isolated', 'outage'));

SELECT 'two runs at once of one ' || kind, name FROM pairs WHERE ended ISNULL OR ended > next;
-- A worker that runs out of await-termination gives its calls back, whatever their bodies return.
SELECT 'ran again though its worker lived', name FROM pairs
WHERE kind = 'call' AND outcome <> 'failed'
    AND NOT EXISTS (SELECT 1 FROM events WHERE event = 'hurried' AND pid = pairs.pid);

-- Each call's runs must come together in its key's history.
SELECT 'lost its key between attempts', name FROM (
    SELECT name, lag(name) OVER (PARTITION BY key ORDER BY began) AS before FROM runs
    WHERE key NOTNULL)
WHERE name IS NOT before GROUP BY name HAVING count(*) > 1;
-- No call may run after one that its own thread offered later, or that any thread offered after it
-- had been accepted. A delayed call takes its place only when it falls due.
SELECT 'overtaken in its key', name FROM (
    SELECT runs.name, offer.rowid AS offered, answer.rowid AS accepted,
        max(offer.rowid) OVER (PARTITION BY key ORDER BY began) AS latest,
        max(offer.rowid) OVER (
            PARTITION BY key, offer.pid, CAST(runs.name AS INTEGER) ORDER BY began) AS own_latest
    FROM runs JOIN events AS offer ON offer.name = runs.name AND offer.event = 'offered'
    LEFT JOIN events AS answer ON answer.name = runs.name AND answer.event = 'accepted'
    WHERE key NOTNULL AND offer.number = 0)
WHERE own_latest > offered OR latest > accepted;

-- SQLite's dates may be rounded to a millisecond.
SELECT 'ran before its delay was over', runs.name
FROM runs JOIN events AS offer ON offer.name = runs.name AND offer.event = 'offered'
WHERE runs.micros < offer.micros + (offer.number - 1) * 1000
    AND NOT EXISTS (SELECT 1 FROM events WHERE event = 'stepped');
