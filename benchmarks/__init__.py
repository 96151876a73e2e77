"""Time docalc beside its peers: `python -m benchmarks --help`."""
