"""The messages between the pool and its workers: a length, then a pickle."""

import pickle

HEADER_BYTES = 4
SECONDS_PER_PAGE = 30


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(payload).to_bytes(HEADER_BYTES) + payload
