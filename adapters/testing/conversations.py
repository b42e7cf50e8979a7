"""Conversation tests, under this package's name. A lazy stub can name only the modules below it."""

from ..conversation_tests.recording import as_test
from ..conversation_tests.suite import ConversationTest, conversation_tests

__all__ = ["ConversationTest", "as_test", "conversation_tests"]
