"""Makes what a release ships beside the code."""
