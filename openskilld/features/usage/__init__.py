"""Which skills this user really uses, and so which deserve the block's room."""
