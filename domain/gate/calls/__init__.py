"""From a call as it was written to a `ToolCall`."""
