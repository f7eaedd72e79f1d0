"""Drives the real Claude Code, Codex, Grok and Copilot CLI against a stand-in model."""
