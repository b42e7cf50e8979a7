"""The gate as an HTTP proxy in front of an OpenAI-compatible server."""
