"""A real Ollama on loopback, serving the model in $TURNPLAN_TEST_GGUF as "small"."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from .llama import model_file
from .processes import free_port, listens, program, running

# Ollama refuses tools unless the template uses them.
_TEMPLATE = """\
{{- if .Tools }}<|im_start|>system
Tools: {{ range .Tools }}{{ .Function }}{{ end }}<|im_end|>
{{ end }}
{{- range .Messages }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}
{{- range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\
</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""


@contextmanager
def ollama_server(context):
    """Yield the base URL."""
    ollama, model, port = program("ollama"), model_file(), free_port()
    with tempfile.TemporaryDirectory() as home:
        settings = {
            "HOST": f"127.0.0.1:{port}",
            "MODELS": home,
            "NO_CLOUD": "1",
            "CONTEXT_LENGTH": str(context),
        }
        env = {**os.environ, "HOME": home, **{f"OLLAMA_{name}": value for name, value in settings.items()}}
        recipe = Path(home, "Modelfile")
        recipe.write_text(f'FROM {model}\nPARAMETER num_thread 1\nTEMPLATE """{_TEMPLATE}"""\n')
        with running([ollama, "serve"], lambda: listens(port), env=env):
            subprocess.run(
                [ollama, "create", "small", "-f", recipe], env=env, check=True, capture_output=True
            )
            yield f"http://127.0.0.1:{port}/v1"
