"""The instructor's side of labkit. None of it reaches students."""
