from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project import status
from hardwon.project.models import pipelines
from hardwon.project.status import Status
from hardwon.project.workspace import Workspace
from hardwon.text.dates import local_minute
from hardwon.worker import client


def _search(found: Status) -> str:
    if not found.embedder:
        return "keywords only; `hardwon sync` fetches the embedding model"
    return f"keywords and {found.embedder}" + (f"; {found.unindexed:,} items await vectors" if found.unindexed else "")


def _model(ws: Workspace) -> str:
    if not ws.settings.llm_backend:
        return "none; nothing is sent to one"
    spend = pipelines.spend(ws)
    month = spend.last_30_days
    price = "" if month.cost_usd is None else f", ${month.cost_usd:.2f}"
    return (
        f"{ws.settings.llm_backend}; {spend.today.calls} of {spend.daily_calls} calls today; in 30 days "
        f"{month.calls:,} calls, {month.input_tokens:,} tokens in, {month.output_tokens:,} out{price}"
    )


def _team(found: Status) -> str:
    if not (team := found.team):
        return "none"
    last = f"last exchange {local_minute(team.last_exchange)}" if team.last_exchange else "no exchange yet"
    return f"{team.url}; {last}" + (f"\n{'':13}{team.error}" if team.error else "")


def command(json: JsonFlag = False) -> None:
    ws = here()
    found = status.status(ws, client.worker_pid())
    if json:
        print_json(found)
        return
    rows = {
        "Project": f"{found.name} ({found.git_remote or found.root})",
        "Entries": f"{found.entries:,}, of which {found.claims:,} active claims and {found.pending:,} pending",
        "Excerpts": f"{found.excerpts:,}",
        "Search": _search(found),
        "Worker": f"running (process {found.worker_pid})" if found.worker_pid else "stopped; the next hook starts it",
        "Model": _model(ws),
        "Team server": _team(found),
        "Data": str(found.data_folder),
    }
    for label, value in rows.items():
        say(f"{label:13}{value}")
