"""Benchmarks. `make bench` runs this package; `ranking.py` and `soak.py` run by themselves."""
