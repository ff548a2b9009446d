"""One folder for each thing that can be done with a catalog."""
