from typing import Any

from hardwon.cli.here import view
from hardwon.cli.output import JsonFlag, print_fields, say
from hardwon.text.dates import local_minute

Fields = dict[str, Any]


def _search(status: Fields) -> str:
    if not status["embedder"]:
        return "keywords only; `hardwon sync` fetches the embedding model, or says why it cannot"
    if status["unindexed"]:
        return f"keywords and {status['embedder']}; {status['unindexed']:,} items await vectors"
    return f"keywords and {status['embedder']}"


def _model(backend: str | None, spend: Fields) -> str:
    if not backend:
        return "none; nothing is sent to one"
    month = spend["last_30_days"]
    price = "" if month["cost_usd"] is None else f", ${month['cost_usd']:.2f}"
    return (
        f"{backend}; {spend['today']['calls']} of {spend['daily_calls']} calls today; in 30 days "
        f"{month['calls']:,} calls, {month['input_tokens']:,} tokens in, {month['output_tokens']:,} out{price}"
    )


def _team(team: Fields | None) -> str:
    if not team:
        return "none"
    last = f"last exchange {local_minute(team['last_exchange'])}" if team["last_exchange"] else "no exchange yet"
    if team["error"]:
        return f"{team['url']}; {last}\n{'':13}{team['error']}"
    return f"{team['url']}; {last}"


def command(json: JsonFlag = False) -> None:
    shown = view("status")
    status = shown["json"]
    if json:
        print_fields(status)
        return
    pid = status["worker_pid"]
    rows = {
        "Project": f"{status['name']} ({status['git_remote'] or status['root']})",
        "Entries": "{entries:,}, of which {claims:,} active claims and {pending:,} pending".format_map(status),
        "Excerpts": f"{status['excerpts']:,}",
        "Search": _search(status),
        "Worker": f"running (process {pid})" if pid else "stopped; the next hook starts it",
        "Model": _model(status["llm_backend"], shown["spend"]),
        "Team server": _team(status["team"]),
        "Data": status["data_folder"],
    }
    for label, value in rows.items():
        say(f"{label:13}{value}")
