"""The rules about the herd. They judge arrays, so the hourly sweep, replays and benchmarks share them."""
