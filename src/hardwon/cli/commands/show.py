from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_markdown, say, warn
from hardwon.project.wiki import pages


def command(as_json: JsonFlag = False) -> None:
    ws = here()
    context = pages.get_context(ws)
    for problem in context.problems:
        warn(problem)
    if as_json:
        print_json(context)
    elif context.context_document:
        print_markdown(context.context_document)
    else:
        say("There is no context yet. Run `hardwon compile` to publish knowledge, or `hardwon edit` to write some.")
