"""Time cfgctl beside its peers: python -m benchmarks.run."""
