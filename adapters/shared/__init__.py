"""Helpers for any adapter."""
