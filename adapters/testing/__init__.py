"""Contract suites and Hypothesis strategies for people who extend the library."""

from typing import TYPE_CHECKING

from ...domain.exports import lazy_names

if TYPE_CHECKING:
    from ..conversation_tests.recording import as_test
    from ..conversation_tests.suite import ConversationTest, conversation_tests
    from .dialect_contract import check_dialect
    from .exploring.search import explore
    from .llm_contract import check_llm
    from .registry_contract import check_tool_registry
    from .store_contract import check_store
    from .strategies import (
        RenderedCalls,
        arguments_for,
        chunkings,
        cuts,
        damaged,
        damaged_json,
        rendered_calls,
        schemas,
        schemas_with_arguments,
        strings,
    )
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "..conversation_tests.suite": ["ConversationTest", "conversation_tests"],
            ".dialect_contract": ["check_dialect"],
            ".exploring.search": ["explore"],
            ".llm_contract": ["check_llm"],
            "..conversation_tests.recording": ["as_test"],
            ".registry_contract": ["check_tool_registry"],
            ".store_contract": ["check_store"],
            ".strategies": [
                *("RenderedCalls", "arguments_for", "chunkings", "cuts", "damaged", "damaged_json"),
                *("rendered_calls", "schemas", "schemas_with_arguments", "strings"),
            ],
        },
    )

__all__ = [
    "ConversationTest",
    "RenderedCalls",
    "arguments_for",
    "as_test",
    "check_dialect",
    "check_llm",
    "check_store",
    "check_tool_registry",
    "chunkings",
    "conversation_tests",
    "cuts",
    "damaged",
    "damaged_json",
    "explore",
    "rendered_calls",
    "schemas",
    "schemas_with_arguments",
    "strings",
]
