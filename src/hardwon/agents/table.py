"""The agents that hardwon knows, by the name that `--agent` and the hook take."""

from hardwon.agents import claude_code, codex, copilot, cursor, devin, gemini, opencode, vscode, windsurf
from hardwon.agents.agent import Agent

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        claude_code.AGENT,
        codex.AGENT,
        gemini.AGENT,
        copilot.AGENT,
        opencode.AGENT,
        cursor.AGENT,
        vscode.AGENT,
        devin.AGENT,
        windsurf.AGENT,
    )
}
