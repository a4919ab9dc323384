"""Grading a class: uploads -> students -> assessments -> marks -> gradebook and pages."""
