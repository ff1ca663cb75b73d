-- The name of the Scrapy spider that made the batch; NULL where it is not known.
ALTER TABLE batch_settings ADD COLUMN spider TEXT;
