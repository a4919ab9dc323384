"""Stored outputs come from the shipped data, so nbval's kernels must use it too."""

import os

os.environ["LABKIT_DATA"] = "shipped"
