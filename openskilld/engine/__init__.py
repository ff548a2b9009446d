"""Runs the pipeline for a caller and keeps the result, a catalog, current."""
