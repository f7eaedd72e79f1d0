"""The ways in. They translate requests and results, and decide nothing."""
