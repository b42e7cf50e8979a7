"""The one place where the use cases report what they do. With no tracer, it costs next to nothing."""

from contextlib import AbstractContextManager, nullcontext

from ..ports.tracer import Operation, Tracer

_NO_SPAN = nullcontext()
_tracer: Tracer | None = None


def set_tracer(tracer: Tracer | None) -> None:
    """Like a logging handler, a tracer serves the whole process."""
    global _tracer
    _tracer = tracer


def span(operation: Operation, facts: dict[str, object]) -> AbstractContextManager[object]:
    """Cover an operation; add its outcome to `facts` before leaving."""
    return _NO_SPAN if _tracer is None else _tracer.span(operation, facts)
