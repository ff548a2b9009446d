"""The few things that no honest skill needs. A skill that has one is held until the user approves it."""
