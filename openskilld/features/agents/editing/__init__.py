"""Changes other programs' settings files, and takes those changes back."""
