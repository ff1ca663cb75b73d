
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
