"""From uploads to students and their attempts."""
