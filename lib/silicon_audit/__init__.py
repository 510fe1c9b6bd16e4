"""Audit persona-prompted language models."""
