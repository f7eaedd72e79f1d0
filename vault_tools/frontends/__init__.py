"""The frontends. They translate requests and results, and decide nothing."""
