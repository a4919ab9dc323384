"""The instructor's tools for writing, building and releasing labs."""
