"""Signals between the crawl's components."""

# A batch has newly queued pages. Arguments: batch, hosts (None for any of them).
pages_queued = object()

# A batch that was held back for its unread pages may fetch again.
backlog_cleared = object()

# Every row of a batch is committed, or a run that only reads is done with it. Argument: batch.
batch_ended = object()
