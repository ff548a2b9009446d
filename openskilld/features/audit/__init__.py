"""What a skill can do, as facts; and the user's approval of what is held or withheld."""
