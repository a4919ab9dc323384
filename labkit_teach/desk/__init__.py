"""The marking desk: its pages and their server."""
