"""The record of a lab's attempts and marks, and the gradebook that follows from it."""
