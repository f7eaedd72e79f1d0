"""Runs the OpenAI-compatible backend against a real llama-server."""
