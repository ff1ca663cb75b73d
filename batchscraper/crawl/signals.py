"""The Scrapy signal that this package sends. Stages use none: see `crawl.inbox`."""

# Every row of a batch is committed, or a run that only reads is done with it. Argument: batch.
batch_ended = object()
