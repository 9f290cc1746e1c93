"""Reading Gemini CLI's hook payloads."""

from hardwon.agents.gemini.words import human_words, shell_result
from hardwon.agents.hook_calls import HookCall, Payload, failed, prompted, touched
from hardwon.agents.json_fields import text_at, texts_at


def prompt(call: HookCall, payload: Payload) -> HookCall:
    return prompted(call, human_words(text_at(payload, "prompt")))


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    if text_at(payload, "tool_name") != "run_shell_command":
        return touched(call, text_at(payload, "tool_input", "file_path"))
    went_wrong, output = shell_result("\n".join(texts_at(payload, "tool_response", "llmContent")))
    return failed(call, text_at(payload, "tool_input", "command"), output) if went_wrong else call
