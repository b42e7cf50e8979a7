"""What a proxy decides about chat completions in OpenAI's form, between any client and any server."""
