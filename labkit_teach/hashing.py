"""Short names for content."""

import hashlib

import msgspec


def bytes_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def value_hash(*values: object) -> str:
    """Of anything that JSON can hold."""
    return bytes_hash(msgspec.json.encode(values))[:16]
