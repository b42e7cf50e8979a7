"""The Jinja2 templates that models are shown. Any one of them can be replaced."""

from .loader import Prompts

__all__ = ["Prompts"]
