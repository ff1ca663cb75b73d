-- A column that holds a list or a mapping holds JSON. Times are Unix seconds.

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    list_digest TEXT NOT NULL,
    total INTEGER NOT NULL DEFAULT 0,
    urgent INTEGER NOT NULL,
    force INTEGER NOT NULL,
    created_at REAL NOT NULL,
    active_at REAL NOT NULL,
    finished_at REAL,
    wall_ms INTEGER NOT NULL DEFAULT 0,
    stop_reason TEXT,
    waiting_for TEXT,  -- why it cannot go on by itself just now, as a sentence
    admitted_through INTEGER DEFAULT 0,  -- the last line that has its page; NULL once all have
    last_seq INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Apart from batches, whose rows are rewritten many times a second.
CREATE TABLE batch_settings (
    batch INTEGER PRIMARY KEY REFERENCES batches,
    options TEXT NOT NULL,
    withheld TEXT NOT NULL,
    columns TEXT NOT NULL,
    ramp TEXT NOT NULL,
    feeds TEXT NOT NULL,
    contract TEXT NOT NULL,
    granted TEXT NOT NULL
) STRICT;

-- One for each entry. The outcome is NULL until its row is committed.
CREATE TABLE lines (
    batch INTEGER NOT NULL REFERENCES batches,
    line INTEGER NOT NULL,
    url TEXT NOT NULL,
    custom_id TEXT,
    eligible INTEGER NOT NULL,
    input TEXT,
    page INTEGER REFERENCES pages,
    ready INTEGER NOT NULL DEFAULT 0,  -- its page is settled, and its row is not committed yet
    seq INTEGER,  -- order of completion within the batch
    status TEXT,
    reason TEXT,
    detail TEXT,
    queue TEXT,
    errors TEXT,
    warnings TEXT,
    earlier_status TEXT,  -- before the last retry or reprocess
    once_failed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (batch, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX lines_by_page ON lines (page) WHERE page IS NOT NULL;
CREATE INDEX lines_ready ON lines (batch, line) WHERE ready = 1;
CREATE INDEX lines_by_seq ON lines (batch, seq) WHERE seq IS NOT NULL;

-- One for each distinct URL of a batch, and for each rejected entry.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL REFERENCES batches,
    first_line INTEGER NOT NULL,
    url TEXT,  -- what is fetched; NULL for a rejected entry
    scheme_guessed INTEGER NOT NULL,
    host TEXT,
    normalized_url TEXT,
    hash BLOB,
    final_hash BLOB,  -- of the normalized final URL, after a redirect
    state TEXT NOT NULL,  -- held, queued, fetched, asking (a model) or settled
    stage INTEGER,
    not_before REAL NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,  -- attempts since it was last queued by the user
    attempts INTEGER NOT NULL DEFAULT 0,
    may_fetch INTEGER NOT NULL DEFAULT 1,  -- 0 while it is only being read again
    attempt INTEGER REFERENCES attempts,
    cached INTEGER NOT NULL DEFAULT 0,
    next_lane TEXT,  -- in auto: browser once it is to be rendered, http if that gave less
    plain_attempt INTEGER,  -- with next_lane: the attempt to go back to, unless pruned
    plain_fields INTEGER,  -- with next_lane: the fields that it gave; NULL for a shell
    outcome TEXT  -- before the contract has judged the data
) STRICT;
CREATE UNIQUE INDEX pages_by_hash ON pages (hash, batch) WHERE url IS NOT NULL;
CREATE INDEX pages_by_batch ON pages (batch, state);
CREATE INDEX pages_queued ON pages (batch, host, not_before) WHERE state = 'queued';

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- so a pruned attempt's id never names another
    page INTEGER NOT NULL,  -- that it was made for; pages of later batches may pin it too
    url TEXT NOT NULL,
    fetched_at REAL,
    lane TEXT,
    robots_decision TEXT,
    audience TEXT,
    final_url TEXT,
    redirects TEXT,
    http_status INTEGER,
    content_type TEXT,
    body INTEGER REFERENCES bodies,
    screenshot INTEGER REFERENCES bodies,
    headers TEXT
) STRICT;

CREATE TABLE bodies (
    id INTEGER PRIMARY KEY,
    http_status INTEGER NOT NULL,  -- of the response that brought it
    packing TEXT NOT NULL,
    data BLOB NOT NULL
) STRICT;

-- The long columns come last, so that reports do not have to read them.
CREATE TABLE readings (
    page INTEGER PRIMARY KEY REFERENCES pages,
    extractor TEXT,
    raw_sha256 TEXT,
    markdown_sha256 TEXT,
    title TEXT,
    errors TEXT,
    warnings TEXT,
    data TEXT,
    sources TEXT,
    markdown BLOB,  -- zstd
    files BLOB  -- zstd
) STRICT;

-- What the exports wrote into the folder: nothing else there is ever removed.
CREATE TABLE files (
    path TEXT PRIMARY KEY,
    export INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What a language model said of one field of one body, as it said it.
CREATE TABLE answers (
    batch INTEGER NOT NULL REFERENCES batches,
    raw_sha256 TEXT NOT NULL,
    question TEXT NOT NULL,
    model TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (raw_sha256, batch, question)
) STRICT, WITHOUT ROWID;
CREATE INDEX answers_by_batch ON answers (batch);

-- Batches that are hidden already, and whose rows are still being deleted.
CREATE TABLE dropping (batch INTEGER PRIMARY KEY) STRICT;

-- They let pruning ask who still needs an attempt or a body without reading the batches that stay.
CREATE INDEX attempts_by_page ON attempts (page);
CREATE INDEX attempts_by_body ON attempts (body) WHERE body IS NOT NULL;
CREATE INDEX pages_by_borrowed_attempt ON pages (attempt) WHERE cached;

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
