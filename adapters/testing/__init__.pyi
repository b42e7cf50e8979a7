from .conversations import (
    ConversationTest as ConversationTest,
    as_test as as_test,
    conversation_tests as conversation_tests,
)
from .dialect_contract import check_dialect as check_dialect
from .exploring.search import explore as explore
from .llm_contract import check_llm as check_llm
from .parser_contract import check_parser as check_parser
from .registry_contract import check_tool_registry as check_tool_registry
from .store_contract import check_store as check_store
from .strategies import (
    RenderedCalls as RenderedCalls,
    arguments_for as arguments_for,
    chunkings as chunkings,
    cuts as cuts,
    damaged as damaged,
    damaged_json as damaged_json,
    rendered_calls as rendered_calls,
    schemas as schemas,
    schemas_with_arguments as schemas_with_arguments,
    strings as strings,
)
