"""Drives the real Claude Code, Codex and Grok against a stand-in model."""
