"""The messages between the pool and its workers: a length, then a pickle."""

import pickle

from batchscraper.model.outcomes import failed

HEADER_BYTES = 4
SECONDS_PER_PAGE = 30
MAX_MEMORY_BYTES = 2 * 2**30
OUT_OF_MEMORY = failed(
    "too_large", "Reading it takes over 2 GB of memory; its bytes are kept in the ledger."
)


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(payload).to_bytes(HEADER_BYTES) + payload
