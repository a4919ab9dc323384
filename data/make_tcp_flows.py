"""Write tcp_flows_synthetic.csv, the stand-in for the real Tstat log: python data/make_tcp_flows.py

The constants are rounded summaries of the real log, which is never read here. RandomState is the only
source of randomness, because NumPy keeps its stream the same from version to version.
"""

from pathlib import Path

import numpy as np
import pandas as pd

# Gradient descent on unscaled flows is chaotic, so the seed was picked for a run that resembles the real
# log's. After any change here, look for a seed that passes tests/test_synthetic_flows.py.
SEED = 1730
FULL_SEGMENTS = (1404, 1416, 1436)  # bytes; invented, a little under Ethernet's limit
MAX_SEGMENT = 1460

# Brief flows, which repeat: (google rows, youtube rows, patterns drawn, 1 if the server sends data).
REPEATED = [(2100, 30, 1, 1), (20, 1550, 1, 0), (470, 950, 1, 0), (1550, 300, 150, 1), (530, 700, 60, 0)]

# All other flows fall into six kinds: short, medium and long ones typical of google, then of youtube.
KIND_ROWS = [(780, 300), (190, 130), (3360, 570), (350, 1470), (300, 2100), (350, 1900)]  # google, youtube
FEWEST_MESSAGES = [2, 4, 6] * 2
MOST_MESSAGES = [3, 5, 200_000] * 2
FULL_SHARE = [0.6, 0.7, 0.8, 0.45, 0.75, 0.6]  # of s_pktsize2
# For each kind, a zero-inflated log-normal: (share above zero, geometric mean, standard deviation of log).
# fmt: off
SHAPES: dict[str, list[tuple[float, float, float]]] = {
    "c_msgsize_count": [(1, 2.2, .2), (1, 4.3, .1), (1, 10, .9), (1, 2.6, .2), (1, 4.1, .1), (1, 11, 1.2)],
    "c_pktsize6": [(.05, 30, 3), (.4, 130, 2.6), (1, 190, 1.8), (.03, 110, 3), (.1, 220, 2), (1, 220, 1.6)],
    "c_msgsize4": [(0, 1, 0), (1, 450, 1.3), (1, 70, 1.1), (0, 1, 0), (1, 100, 1.5), (1, 200, 1.4)],
    "s_msgsize4": [(.4, 230, 2), (.9, 600, 1.7), (1, 60, 1.3), (.2, 400, 1.4), (.75, 800, 1), (1, 130, 1.3)],
    "s_pktsize2": [(.7, 250, 1.2), (1, 250, 1), (1, 100, 1.2), (.9, 500, .6), (1, 450, .6), (1, 170, 1.2)],
    "s_rtt_cnt": [(1, 2.4, .5), (1, 3, .5), (1, 2, .9), (1, 3, .4), (1, 2.6, .4), (1, 3.6, 1.2)],
    "s_rtt_std": [(1, 6, 1.5), (.65, 14, 1.4), (.4, 9, 1.4), (1, 12, 1.1), (.5, 19, 1), (.65, 19, 1.1)],
    "s_msgsize5": [(.25, 200, 2), (.7, 700, 1.6), (1, 60, 1.4), (.12, 450, 1.4), (.6, 1e3, 1), (1, 170, 1.3)],
    "c_msgsize6": [(0, 1, 0), (0, 1, 0), (1, 200, 1.5), (0, 1, 0), (0, 1, 0), (1, 250, 1.5)],
    "c_sit3": [(.3, 40, 3), (1, 120, 2.7), (1, 3.6, 1.9), (.3, 60, 2.3), (1, 230, 2.3), (1, 25, 3)],
}
# fmt: on
DECIMALS = {"s_rtt_std": 6, "c_sit3": 3}  # the other features are whole numbers
LONGEST_PAUSE = 60_000  # ms


def repeated_flows(rng: np.random.RandomState, google: int, youtube: int, n: int, full: int) -> pd.DataFrame:
    """Draw n patterns of flows that end almost at once, then repeat them with Zipf frequencies."""
    patterns = pd.DataFrame(0.0, index=range(n), columns=list(SHAPES))
    patterns["c_msgsize_count"] = rng.binomial(2, 0.6 if full else 0.35, n)
    if full:
        patterns["s_rtt_cnt"] = rng.binomial(3, 0.45, n)
        patterns["s_pktsize2"] = rng.choice(FULL_SEGMENTS, n)
    else:
        # A trace of jitter rather than none: two small counts among zeros would also be a real row.
        patterns["s_rtt_cnt"] = 2
        patterns["s_rtt_std"] = rng.randint(1, 10, n) / 1000
    answered = (patterns["c_msgsize_count"] == 2) & bool(full)
    patterns["s_msgsize4"] = answered * rng.randint(30, 70, n)
    patterns["s_msgsize5"] = answered * rng.binomial(1, 0.6, n) * rng.randint(30, 50, n)
    weights = 1 / np.arange(3, n + 3)
    flows = patterns.iloc[rng.choice(n, google + youtube, p=weights / weights.sum())]
    return flows.assign(**{"class": ["google"] * google + ["youtube"] * youtube})


def varied_flows(rng: np.random.RandomState, kind: int) -> pd.DataFrame:
    """Draw the flows of one kind. Each holds a measured time, so they hardly ever repeat."""
    google, youtube = KIND_ROWS[kind]
    n = google + youtube
    # One draw for all the server's columns nests their zeros: no fifth message without a fourth.
    server_brevity = rng.rand(n)
    flows = pd.DataFrame()
    for column, shapes in SHAPES.items():
        share, typical, spread = shapes[kind]
        brevity = server_brevity if "size" in column and column.startswith("s_") else rng.rand(n)
        decimals = DECIMALS.get(column, 0)
        values = np.maximum(rng.lognormal(np.log(typical), spread, n), 10.0**-decimals)
        flows[column] = np.where(brevity < share, values.round(decimals), 0)
    full = (rng.rand(n) < FULL_SHARE[kind]) & (flows["s_pktsize2"] > 0)
    flows["s_pktsize2"] = np.where(full, rng.choice(FULL_SEGMENTS, n), flows["s_pktsize2"])
    for column in ("c_pktsize6", "s_pktsize2"):
        flows[column] = np.where(flows[column] > MAX_SEGMENT, rng.choice(FULL_SEGMENTS, n), flows[column])
    flows["c_msgsize_count"] = flows["c_msgsize_count"].clip(FEWEST_MESSAGES[kind], MOST_MESSAGES[kind])
    timeout = (LONGEST_PAUSE * rng.uniform(0.5, 1, n)).round(DECIMALS["c_sit3"])
    flows["c_sit3"] = np.where(flows["c_sit3"] > LONGEST_PAUSE, timeout, flows["c_sit3"])
    # A standard deviation needs two samples.
    flows.loc[(flows["c_sit3"] == 0) & (flows["s_rtt_cnt"] < 2), "s_rtt_cnt"] = 2
    flows.loc[flows["s_rtt_cnt"] < 2, "s_rtt_std"] = 0
    return flows.assign(**{"class": ["google"] * google + ["youtube"] * youtube})


def make_flows(seed: int = SEED) -> pd.DataFrame:
    """Return 10,000 google flows followed by 10,000 youtube flows, shuffled within each class."""
    rng = np.random.RandomState(seed)
    parts = [repeated_flows(rng, *group) for group in REPEATED]
    parts += [varied_flows(rng, kind) for kind in range(len(KIND_ROWS))]
    flows = pd.concat(parts).astype({column: "int64" for column in SHAPES if column not in DECIMALS})
    return flows.iloc[rng.permutation(len(flows))].sort_values("class", kind="stable", ignore_index=True)


if __name__ == "__main__":
    make_flows().to_csv(Path(__file__).with_name("tcp_flows_synthetic.csv"), index=False, lineterminator="\n")
