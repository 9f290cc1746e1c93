"""`hardwon pull` writes the team's texts into a checkout, and never over uncommitted words."""

import pytest

from hardwon.errors import BadInput
from hardwon.project.team.pull import pull
from hardwon.project.wiki import pages
from tests.support.team import files_under, level
from tests.support.wiki import BASE

PAGE = f"{BASE}/pages/runbook.md"
STEPS = "Drain the queue.\n\nDeploy.\n\nWatch the graphs."
CENTS = "Prices are stored in cents by shop/money.py, because floats lose pennies."
MILLS = "Prices are stored in mills by shop/money.py, because tax needs a third digit."
LEDGER = "The ledger table in db/ledger.sql is append only; a correction is a new row."


def pulled(member, **options):
    return [file.action for file in pull(member.open(), **options).files]


def knowledge(member):
    files = files_under(member.repo / BASE)
    return {path.relative_to(member.repo): text for path, text in files.items() if path.suffix == ".md"}


def test_the_files_become_what_the_author_has_and_nothing_is_sent_back(crew, pair):
    ana, ben = pair
    pages.save_page(ana.open(), "runbook", STEPS, "How we deploy")
    pages.save_context(ana.open(), "We sell tea.")
    old = ana.publish(CENTS)
    ana.exchange()
    assert pulled(ben, dry_run=True) == ["created"] * 3 and knowledge(ben) == {}
    assert pulled(ben) == ["created"] * 3 and knowledge(ben) == knowledge(ana)

    pages.save_page(ana.open(), "runbook", STEPS.replace("Deploy", "Ship"))
    pages.save_context(ana.open(), "")
    ana.do("edit_entry", old, content=MILLS, tags=["money"])
    ana.do("supersede", old, ana.entry(new := ana.publish(LEDGER)).id, "Prices moved to the ledger.")
    ana.exchange()
    assert sorted(pulled(ben)) == ["created", "removed", "updated", "updated"] and knowledge(ben) == knowledge(ana)

    ana.do("dismiss", new)
    state = level(crew, ana, ben)
    assert pulled(ben) == ["removed"] and pulled(ben) == pulled(ana) == []
    ben.commit()
    assert level(crew, ben, ana) == state


def test_files_with_words_of_their_own_are_kept(crew, pair):
    ana, ben = pair
    for slug in ("runbook", "draft"):
        pages.save_page(ana.open(), slug, STEPS)
    edited, dismissed = ana.publish(CENTS), ana.publish(LEDGER)
    ana.exchange()
    pulled(ben)
    ben.write(PAGE, STEPS + "\n\nCall me first.\n")
    ben.write(f"{BASE}/pages/draft.md", f"---\nowner: Ben\n---\n\n{STEPS}\n")
    ben.node(edited).write_text(ben.node(edited).read_text().replace("lose pennies.", "lose pence."))
    ben.node(dismissed).write_text(ben.node(dismissed).read_text().replace("tags:", "# Ask Cleo.\ntags:"))
    pages.save_page(ana.open(), "runbook", "All new.")
    pages.delete_page(ana.open(), "draft")
    ana.do("edit_entry", edited, content=MILLS)
    ana.do("dismiss", dismissed)
    ana.exchange()
    before = knowledge(ben)
    assert pulled(ben) == ["kept"] * 4 and knowledge(ben) == before


def test_what_only_the_authors_file_has_stays_in_it(crew, pair):
    ana, ben = pair
    own = f"Logs are in /home/ana.lopez/logs.\n\n{STEPS}\n\nAsk <private>Dana, on 555-0100</private>.\n"
    ana.commit(files={PAGE: own})
    ana.exchange()
    ben.exchange()
    pages.save_page(ben.open(), "runbook", ben.page("runbook").replace("Deploy", "Ship"))
    ben.exchange()
    assert pulled(ana) == ["updated"] and (ana.repo / PAGE).read_text() == own.replace("Deploy", "Ship")
    pages.save_page(ben.open(), "runbook", "All new.")
    ben.exchange()
    assert pulled(ana) == ["kept"] and ana.page("runbook") == "All new."


@pytest.mark.parametrize("link", [PAGE, f"{BASE}/context.md"])
def test_a_link_to_an_ignored_file_is_neither_sent_nor_written_through(crew, pair, link):
    ana, ben = pair
    secret = ana.write(".env", "CUSTOMER=Contoso\n")
    (ana.repo / link).parent.mkdir(parents=True, exist_ok=True)
    (ana.repo / link).symlink_to(secret)
    ana.commit(files={".gitignore": ".env\n"})
    assert "Contoso" not in str(level(crew, ana, ben))
    pages.save_page(ben.open(), "runbook", STEPS)
    pages.save_context(ben.open(), "We sell tea.")
    level(crew, ben, ana)
    assert sorted(pulled(ana)) == ["created", "kept"]
    with pytest.raises(BadInput, match="is a link"):
        pages.save_page(ana.open(), "runbook", "Mine.") if link == PAGE else pages.save_context(ana.open(), "Mine.")
    assert secret.read_text() == "CUSTOMER=Contoso\n"


def test_the_command_names_each_file_and_needs_a_login(crew, box):
    ana = crew.member("ana")
    pages.save_page(crew.on_server(), "runbook", STEPS)
    assert f"created {PAGE}" in ana.must("pull")
    with pytest.raises(BadInput, match="not logged in"):
        pull(box.open())
