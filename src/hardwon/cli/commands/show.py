from hardwon.cli.here import view
from hardwon.cli.output import JsonFlag, print_fields, print_markdown, say, warn
from hardwon.wiki.share.inert import inert


def command(as_json: JsonFlag = False) -> None:
    context = view("show")["json"]
    for problem in context["problems"]:
        warn(problem)
    if as_json:
        print_fields(context)
    elif context["context_document"]:
        generated = context["generated"]
        above = context["context_document"].removesuffix(f"{generated}\n")
        print_markdown(above + inert(generated))
    else:
        say("There is no context yet. Run `hardwon compile` to publish knowledge, or `hardwon edit` to write some.")
