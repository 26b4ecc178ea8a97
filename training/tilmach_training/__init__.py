"""Turns a parallel corpus into a tuned model, and evaluates models."""
