"""All that can be learned from a notebook without a person."""
