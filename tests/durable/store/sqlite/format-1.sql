-- A store of format 1, with a call in every state. Every later release must open it, so never edit it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE asyncgen_store (
    format INTEGER NOT NULL,
    lowest_removed TEXT,
    highest_removed TEXT
) STRICT;
INSERT INTO asyncgen_store VALUES(1,'00000000000000000000000000000001','00000000000000000000000000000001');
CREATE TABLE asyncgen_schedules (
    executor TEXT NOT NULL COLLATE NOCASE,
    function TEXT NOT NULL,
    expression TEXT NOT NULL,
    fired_until INTEGER NOT NULL,
    PRIMARY KEY (executor, function, expression)
) STRICT, WITHOUT ROWID;
INSERT INTO asyncgen_schedules VALUES('jobs','g','0 * * * *',1700000000000000);
CREATE TABLE asyncgen_calls (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE
        DEFAULT (printf('%012x', CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER))
            || lower(hex(randomblob(10))))
        CONSTRAINT id_is_32_lower_case_hex_digits CHECK (
            length(id) = 32 AND length(CAST(id AS BLOB)) = 32
            AND id NOT GLOB '*[^0-9a-f]*'),
    executor TEXT NOT NULL COLLATE NOCASE,
    function TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'new' CONSTRAINT state_is_known CHECK (
        state = 'ready' OR state = 'running' OR state = 'succeeded' OR state = 'new'
        OR state = 'delayed' OR state = 'blocked' OR state = 'retrying'
        OR state = 'cancelled' OR state = 'dead'),
    key TEXT,
    priority INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL
        DEFAULT (CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) * 1000),
    due INTEGER,
    ended INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    is_unique INTEGER NOT NULL DEFAULT 0,
    callers INTEGER NOT NULL DEFAULT 1,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    claim INTEGER,
    renewed INTEGER,
    lease INTEGER,
    worker TEXT,
    code INTEGER,
    message TEXT,
    result TEXT,
    arguments TEXT NOT NULL DEFAULT '{}'
        CONSTRAINT arguments_max_64_mb CHECK (length(CAST(arguments AS BLOB)) <= 67108864)
) STRICT;
INSERT INTO asyncgen_calls VALUES(2,'00000000000000000000000000000002','jobs','f','succeeded',NULL,0,1700000000000000,NULL,1700000001000000,0,0,0,1,0,NULL,NULL,NULL,'host:1',NULL,NULL,'{"result":42}','{"n":2}');
INSERT INTO asyncgen_calls VALUES(3,'00000000000000000000000000000003','jobs','f','cancelled',NULL,0,1700000000000000,NULL,1700000001000000,0,0,0,1,0,NULL,NULL,NULL,NULL,-70004,NULL,NULL,'{"n":3}');
INSERT INTO asyncgen_calls VALUES(4,'00000000000000000000000000000004','jobs','f','dead',NULL,0,1700000000000000,NULL,1700000001000000,6,0,0,1,0,NULL,NULL,NULL,'host:1',5,'broken',NULL,'{"n":4}');
INSERT INTO asyncgen_calls VALUES(5,'00000000000000000000000000000005','jobs','f','retrying',NULL,0,1700000000000000,1700000002000000,NULL,1,0,0,1,0,NULL,NULL,NULL,'host:1',5,'again',NULL,'{"n":5}');
INSERT INTO asyncgen_calls VALUES(6,'00000000000000000000000000000006','jobs','f','running',NULL,0,1700000000000000,NULL,NULL,0,0,0,1,0,77,1,1000,'host:1',NULL,NULL,NULL,'{"n":6}');
INSERT INTO asyncgen_calls VALUES(7,'00000000000000000000000000000007','jobs','f','ready','k',0,1700000000000000,NULL,NULL,0,0,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"n":7}');
INSERT INTO asyncgen_calls VALUES(8,'00000000000000000000000000000008','jobs','f','blocked','k',0,1700000000000000,NULL,NULL,0,0,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"n":8}');
INSERT INTO asyncgen_calls VALUES(9,'00000000000000000000000000000009','jobs','f','delayed',NULL,0,1700000000000000,1700000003000000,NULL,0,0,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"n":9}');
INSERT INTO asyncgen_calls VALUES(10,'0000000000000000000000000000000a','jobs','f','new',NULL,0,1700000000000000,NULL,NULL,0,0,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"priority":1}');
CREATE TABLE asyncgen_joins (
    id TEXT PRIMARY KEY,
    joined TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX asyncgen_joins_by_call ON asyncgen_joins (joined);
CREATE TABLE asyncgen_departures (
    departed TEXT NOT NULL,
    token TEXT NOT NULL,
    PRIMARY KEY (departed, token)
) STRICT, WITHOUT ROWID;
INSERT INTO asyncgen_joins VALUES('0000000000000000000000000000000c','00000000000000000000000000000009');
INSERT INTO asyncgen_departures VALUES('00000000000000000000000000000009','0000000000000000000000000000000d');
CREATE INDEX asyncgen_new ON asyncgen_calls (executor, function) WHERE state = 'new';
CREATE INDEX asyncgen_due ON asyncgen_calls (executor, due)
    WHERE (state = 'delayed' OR state = 'retrying');
CREATE INDEX asyncgen_blocked ON asyncgen_calls (executor, key) WHERE state = 'blocked';
CREATE INDEX asyncgen_ready ON asyncgen_calls (executor, function, priority DESC)
    WHERE state = 'ready';
CREATE INDEX asyncgen_running ON asyncgen_calls (executor) WHERE state = 'running';
CREATE INDEX asyncgen_finished ON asyncgen_calls (executor, coalesce(ended, created))
    WHERE (state = 'succeeded' OR state = 'cancelled');
CREATE INDEX asyncgen_dead ON asyncgen_calls (executor, function) WHERE state = 'dead';
CREATE UNIQUE INDEX asyncgen_holders ON asyncgen_calls (executor, key)
    WHERE key IS NOT NULL AND (state = 'ready' OR state = 'running' OR state = 'retrying');
CREATE INDEX asyncgen_unique ON asyncgen_calls (executor, function, arguments)
    WHERE is_unique AND state <> 'succeeded' AND state <> 'cancelled' AND state <> 'dead';
CREATE TRIGGER asyncgen_holder_changed AFTER UPDATE OF state, executor, key ON asyncgen_calls
WHEN old.key IS NOT NULL
    AND (old.state = 'ready' OR old.state = 'running' OR old.state = 'retrying')
    AND NOT (new.key IS old.key AND new.executor = old.executor COLLATE NOCASE
        AND (new.state = 'ready' OR new.state = 'running' OR new.state = 'retrying'))
BEGIN
    UPDATE asyncgen_calls SET state = 'ready' WHERE position = (
        SELECT position FROM asyncgen_calls
        WHERE state = 'blocked' AND executor = old.executor AND key = old.key
        ORDER BY position LIMIT 1);
END;
CREATE TRIGGER asyncgen_holder_removed AFTER DELETE ON asyncgen_calls
WHEN old.key IS NOT NULL
    AND (old.state = 'ready' OR old.state = 'running' OR old.state = 'retrying')
BEGIN
    UPDATE asyncgen_calls SET state = 'ready' WHERE position = (
        SELECT position FROM asyncgen_calls
        WHERE state = 'blocked' AND executor = old.executor AND key = old.key
        ORDER BY position LIMIT 1);
END;
CREATE TRIGGER asyncgen_unique_removed AFTER DELETE ON asyncgen_calls WHEN old.is_unique
BEGIN
    DELETE FROM asyncgen_joins WHERE joined = old.id;
    DELETE FROM asyncgen_departures WHERE departed = old.id;
END;
CREATE TRIGGER asyncgen_call_removed AFTER DELETE ON asyncgen_calls
WHEN typeof(old.id) = 'text' AND length(old.id) = 32 AND old.id NOT GLOB '*[^0-9a-f]*'
BEGIN
    UPDATE asyncgen_store SET
        lowest_removed = min(coalesce(lowest_removed, old.id), old.id),
        highest_removed = max(coalesce(highest_removed, old.id), old.id);
END;
COMMIT;
