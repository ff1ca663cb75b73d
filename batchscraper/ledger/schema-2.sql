-- The name of the Scrapy spider that made the batch; NULL where it is not known.
ALTER TABLE batch_settings ADD COLUMN spider TEXT;

-- For a redirected page, what an earlier batch found at its URL.
ALTER TABLE pages ADD COLUMN known TEXT;
-- For a page that is compared with its host's others. Meanwhile its state is comparing.
ALTER TABLE pages ADD COLUMN text_key BLOB;
ALTER TABLE pages ADD COLUMN path_key TEXT;
CREATE INDEX pages_by_text ON pages (batch, text_key, path_key) WHERE text_key IS NOT NULL;
CREATE INDEX pages_comparing ON pages (batch, host) WHERE state = 'comparing';
