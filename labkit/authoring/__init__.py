"""What a lab's mistakes file imports."""
