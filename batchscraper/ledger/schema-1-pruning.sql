-- Batches that are hidden already, and whose rows are still being deleted.
CREATE TABLE dropping (batch INTEGER PRIMARY KEY) STRICT;

-- They let pruning ask who still needs an attempt or a body without reading the batches that stay.
CREATE INDEX attempts_by_page ON attempts (page);
CREATE INDEX attempts_by_body ON attempts (body) WHERE body IS NOT NULL;
CREATE INDEX pages_by_borrowed_attempt ON pages (attempt) WHERE cached;
