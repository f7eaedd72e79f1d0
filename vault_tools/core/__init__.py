"""What every command works with: the session, requests, results and blocks."""
