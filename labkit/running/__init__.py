"""Running a student's notebook in a process of its own. This package never sees an expected value."""
