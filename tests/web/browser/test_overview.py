import re
from datetime import timedelta

from playwright.sync_api import expect

from hardwon.project.entries import add, lifecycle
from hardwon.project.sessions import sync
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.health import health
from hardwon.store.sessions import injections
from hardwon.store.sessions.injections import InjectionRecord
from tests.support.browser import follow, press
from tests.support.drafts import finding, overheard, take
from tests.support.pipelines import transcript
from tests.support.wiki import MONEY, SAFARI, TIMES, evidence, learn_many

# What stands for one of the counted things, by the words of the link that counts them.
ROWS = {"inactive claim": "#to-retire > li", "Compile": "#to-publish > li", "Injections": "details.firing"}


def inject(ws, session, days_ago=0, tokens=40, labels=("K001",)):
    with ws.db.write() as tx:
        time, given = tx.now - timedelta(days=days_ago), "Money is kept in cents." if tokens else ""
        record = InjectionRecord(
            time, "claude-code", session, "prompt", "Sum it", "", None, (), labels, given, tokens, 0, 9
        )
        injections.record(tx, record)


def every_kind_of_entry(box):
    """Of each age: a claim that holds, a superseded one, a dismissed one, and evidence."""
    ws = box.open()
    for age in range(3):
        held, replaced, dismissed = learn_many(box, 3, "bug", start=10 * age)
        compile_(ws)
        lifecycle.supersede(ws, replaced.id, held.id, "It moved.")
        lifecycle.dismiss(ws, dismissed.id)
        take(ws, finding(ws, f"Survey {age}", f"In part_{age}.py sessions are checked."))
        box.clock.advance(days=35 if age < 2 else 0)
    learn_many(box, 2, "decision", start=50)
    take(ws, overheard(ws, MONEY))
    add.add(ws, "scribble", "bug", claim_class="note")
    for seconds in (30, 60):
        add.add(ws, f"The gateway timeout is {seconds}s for every request.", "convention")
    lifecycle.give_feedback(ws, "K4.1", "wrong")
    for days_ago, tokens in ((0, 40), (1, 0), (13, 40), (20, 40)):
        inject(ws, "s1", days_ago, tokens)


def test_every_count_leads_to_a_list_of_that_many(visit, box):
    every_kind_of_entry(box)
    page = visit()
    links = page.locator("main a:not(li.entry a), #to-review").evaluate_all(
        "all => all.map(a => [a.innerText, a.href])"
    )
    counts = [(" ".join(text.split()), href) for text, href in links if re.search(r"\d", text)]
    assert {"show=active", "show=stale", "show=archived", "/review", "/compile", "since="} <= {
        part for _, href in counts for part in re.findall(r"show=\w+|/review|/compile|since=", href)
    }
    for text, href in counts:
        page.goto(href)
        rows = next((rows for words, rows in ROWS.items() if words in text), "li[id^=entry-], [data-item]")
        assert page.locator(rows).count() == int(re.search(r"\d+", text)[0]) > 0, text


def test_health_counts_code_that_is_gone_before_anybody_opens_review(visit, box):
    box.commit("Begin", {"src/orders.py": "def total(): ...\n", "src/tax.py": "RATE = 19\n"})
    for path in ("orders", "tax"):
        add.add(box.open(), f"Amounts in src/{path}.py are integer cents, as the {path} team asked.", "decision")
    box.git("rm", "-q", "src/orders.py")
    box.commit("Drop orders")
    page = visit()
    expect(page.locator(".tile", has_text="To review").locator("strong")).to_have_text("1")
    box.git("rm", "-q", "src/tax.py")
    box.commit("Drop tax")
    assert health(box.open()).review_count == 2


def test_each_gap_leads_to_what_closes_it(visit, box, ws):
    evidence(box, MONEY)
    compile_(ws)
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes, and is renewed by each request."))
    box.clock.advance(minutes=1)
    page = visit()
    follow(page, "unreviewed, unverified or missing")
    expect(page.get_by_role("main")).not_to_contain_text("hardwon ")
    expect(page.locator("[data-gap=claims]")).to_contain_text(MONEY)
    press(page, "Still holds")
    expect(page.locator("[data-gap=claims]")).to_have_count(0)
    follow(page.locator("[data-gap=evidence]"), "Look through them")
    expect(page.locator("#total")).to_have_text("1 entry")
    page.go_back()
    follow(page.locator("[data-gap=overview]"), "Write it yourself")
    expect(page.get_by_role("heading", level=1)).to_have_text("Edit the context")


def test_sessions_are_listed_by_day_and_branch_with_what_each_was_given_and_taught(visit, box, ws):
    for name, branch, days_ago, said in (("old", "main", 3, TIMES), ("new", "fix/cart", 0, SAFARI)):
        path = transcript(box, name, (f"Is this so? {said}", "It is."), age=timedelta(days=days_ago))
        path.write_text(path.read_text().replace('"sessionId"', f'"gitBranch": "{branch}", "sessionId"'))
        sync.sync(ws, [path])
    take(ws, overheard(ws, MONEY, session="new"))
    inject(ws, "new")
    inject(ws, "new", tokens=0, labels=())
    inject(ws, "newer")
    page = visit()
    follow(page.get_by_role("navigation"), "Sessions")
    expect(page.locator("#results h2")).to_have_count(2)
    expect(page.get_by_role("list", name="fix/cart").locator(".badge")).to_have_text(["1 injection", "1 entry learnt"])
    page.get_by_label("Branch").select_option("fix/cart")
    expect(page.locator("#results h2")).to_have_count(1)
    follow(page, "Safari")
    page.locator("#given summary").get_by_text("Sum it").click()
    expect(page.locator("#given pre")).to_have_text("Money is kept in cents.")
    expect(page.locator("#exchanges")).to_contain_text("It is.")
    press(page.locator("#learnt"), "Promote")
    follow(page.locator("#learnt"), MONEY)
    follow(page.locator("#sources"), "new")
    expect(page.locator("#learnt")).to_contain_text("unpublished")
