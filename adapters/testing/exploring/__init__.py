"""Hypothesis plays the customer."""
