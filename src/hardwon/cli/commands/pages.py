from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, say, warn
from hardwon.project.wiki import pages


def command(as_json: JsonFlag = False) -> None:
    ws = here()
    found = pages.list_pages(ws)
    for problem in pages.unreadable_files(ws):
        warn(problem)
    if as_json:
        print_json(found)
    elif found:
        rows = ((page.slug, page.page_type, page.word_count, page.entry_count, page.title) for page in found)
        print_table(("Slug", "Type", "Words", "Entries", "Title"), rows)
    else:
        say("There are no pages yet. Run `hardwon compile` to generate them, or `hardwon edit SLUG` to write one.")
