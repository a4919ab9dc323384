"""From what the probes saw to a verdict: plain values, keys, scoring, diagnosis and wording."""
