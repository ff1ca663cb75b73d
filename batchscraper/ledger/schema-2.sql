-- The name of the Scrapy spider that made the batch; NULL where it is not known.
ALTER TABLE batch_settings ADD COLUMN spider TEXT;

-- For a redirected page, what an earlier batch found at its URL.
ALTER TABLE pages ADD COLUMN known TEXT;
-- For a page that is compared with its host's others. Meanwhile its state is comparing.
ALTER TABLE pages ADD COLUMN text_key BLOB;
ALTER TABLE pages ADD COLUMN path_key TEXT;
CREATE INDEX pages_by_text ON pages (batch, text_key, path_key) WHERE text_key IS NOT NULL;
CREATE INDEX pages_comparing ON pages (batch, host) WHERE state = 'comparing';

-- The long parts of readings. A page that did not change shares them with its earlier batches.
CREATE TABLE texts (id INTEGER PRIMARY KEY, markdown BLOB, files BLOB) STRICT;  -- both zstd
CREATE TABLE field_sets (id INTEGER PRIMARY KEY, data TEXT, sources TEXT) STRICT;

-- Readings of format 1 keep those four columns in their own record, so none is rewritten.
ALTER TABLE readings RENAME TO page_readings;
ALTER TABLE page_readings ADD COLUMN text INTEGER REFERENCES texts;
ALTER TABLE page_readings ADD COLUMN fields INTEGER REFERENCES field_sets;
ALTER TABLE page_readings ADD COLUMN observed_at TEXT;  -- out of data, as it differs every day
CREATE INDEX page_readings_by_text ON page_readings (text) WHERE text IS NOT NULL;
CREATE INDEX page_readings_by_fields ON page_readings (fields) WHERE fields IS NOT NULL;

-- What queries read. It has no join, so that SQLite can flatten it into an outer one.
CREATE VIEW readings AS SELECT page, extractor, raw_sha256, markdown_sha256, title, errors, warnings,
    iif(fields IS NULL, data, (
        SELECT iif(observed_at IS NULL, f.data, json_replace(f.data, '$.observed_at', observed_at))
        FROM field_sets f WHERE f.id = fields)) AS data,
    iif(fields IS NULL, sources, (SELECT f.sources FROM field_sets f WHERE f.id = fields)) AS sources,
    iif(text IS NULL, markdown, (SELECT t.markdown FROM texts t WHERE t.id = text)) AS markdown,
    iif(text IS NULL, files, (SELECT t.files FROM texts t WHERE t.id = text)) AS files
FROM page_readings;

-- A part goes with the last reading that has it.
CREATE TRIGGER free_parts_of_deleted AFTER DELETE ON page_readings BEGIN
    DELETE FROM texts WHERE id = old.text
        AND NOT EXISTS (SELECT 1 FROM page_readings WHERE text = old.text);
    DELETE FROM field_sets WHERE id = old.fields
        AND NOT EXISTS (SELECT 1 FROM page_readings WHERE fields = old.fields);
END;
CREATE TRIGGER free_parts_of_updated AFTER UPDATE OF text, fields ON page_readings BEGIN
    DELETE FROM texts WHERE id = old.text
        AND NOT EXISTS (SELECT 1 FROM page_readings WHERE text = old.text);
    DELETE FROM field_sets WHERE id = old.fields
        AND NOT EXISTS (SELECT 1 FROM page_readings WHERE fields = old.fields);
END;

-- When the batch's bodies and text were freed; and, while that goes on, the last line done.
ALTER TABLE batches ADD COLUMN pruned_at REAL;
CREATE TABLE emptying (batch INTEGER PRIMARY KEY REFERENCES batches, through INTEGER NOT NULL) STRICT;

-- For the rule max_change: the numbers that the page was compared with, and those the user accepted.
ALTER TABLE pages ADD COLUMN last_good TEXT;
ALTER TABLE pages ADD COLUMN accepted TEXT;
-- For a duplicate whose input makes a Python contract give other fields than its page has.
ALTER TABLE lines ADD COLUMN own_reading TEXT;
