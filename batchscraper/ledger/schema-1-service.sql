CREATE INDEX batches_unfinished ON batches (id) WHERE finished_at IS NULL;

-- One for each batch that a caller of the service submitted.
CREATE TABLE submissions (
    batch INTEGER PRIMARY KEY REFERENCES batches,
    webhook TEXT,
    metadata TEXT,
    link_filter TEXT,
    idempotency_key TEXT UNIQUE,
    fingerprint TEXT,  -- of the request that used the key
    receipt BLOB  -- zstd; kept only with a key
) STRICT;

-- One event for each time that a batch with a webhook finished.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL REFERENCES batches,
    event TEXT NOT NULL,
    finished_at REAL NOT NULL,
    stop_reason TEXT,
    succeeded INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at REAL,  -- NULL once it is delivered or given up
    error TEXT  -- of the last attempt
) STRICT;
CREATE INDEX outbox_by_batch ON outbox (batch);
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;

-- Whichever process finishes a batch, its event is part of the same commit.
CREATE TRIGGER announce_finish AFTER UPDATE OF finished_at ON batches
WHEN old.finished_at IS NULL AND new.finished_at IS NOT NULL
BEGIN
    INSERT INTO outbox (batch, event, finished_at, stop_reason, succeeded, due_at)
    SELECT new.id, 'event_' || lower(hex(randomblob(12))), new.finished_at, new.stop_reason,
        (SELECT count(*) FROM lines WHERE batch = new.id AND status = 'success'), 0
    FROM submissions WHERE batch = new.id AND webhook IS NOT NULL;
END;
