"""Three members and a server on PostgreSQL, driven at random through edits, git commands and a restore.

After every step nobody's files have changed but by their own act. At the end every text that was saved can be
recovered, no text that stayed on a branch has reached the team, and the members agree with the server.
"""

import os
import random
import subprocess

import pytest

from hardwon.errors import BadInput, NotFound
from hardwon.project.entries import lifecycle
from hardwon.project.team.pull import pull
from hardwon.project.wiki import pages, versions
from hardwon.store import entries, entry_history
from tests.support.team import files_under, level
from tests.support.wiki import BASE

# For a longer search: HARDWON_TEST_SEEDS=1,2,3 pytest tests/team/test_ordinary_days.py
SEEDS = [int(seed) for seed in os.environ.get("HARDWON_TEST_SEEDS", "1").split(",")]
STEPS = 120
BACKUP_AT, RESTORE_AT = 45, 80
SLUGS = ("runbook", "on-call", None)
WEIGHTS = {
    "exchange": 10,
    "save_text": 6,
    "delete_page": 1,
    "publish": 2,
    "edit_claim": 3,
    "pin_or_dismiss": 2,
    "edit_by_hand": 2,
    "commit_and_push": 3,
    "git_pull": 2,
    "hardwon_pull": 2,
    "stash": 2,
    "stash_pop": 1,
    "reset": 2,
    "branch": 2,
    "old_commit": 1,
    "back_to_main": 4,
    "worktree": 2,
}


class Days:
    """Each method that `WEIGHTS` names is one thing that a member does, in the working tree where they are."""

    def __init__(self, seed, members):
        self.random = random.Random(seed)
        self.trees = {member: [member.repo] for member in members}
        self.saved_lines, self.claim_texts, self.branch_lines = set(), set(), set()

    def words(self):
        name = "".join(self.random.choice("bdfgklmnprstvz") + self.random.choice("aeiou") for _ in range(5))
        return f"The module {name}/{name}.py owns the {name} queue and drains it nightly."

    def git(self, member, command):
        """Whether it worked. Git refuses much of what is tried here, as it does on ordinary days."""
        done = subprocess.run(["git", *command.split()], cwd=self.trees[member][0], env=member.env, capture_output=True)
        return done.returncode == 0

    def open(self, member):
        return member.open(self.trees[member][0])

    def on_main(self, member):
        return self.open(member).checkout.branch == "main"

    def with_line(self, text, line):
        lines = [one for one in text.split("\n\n") if one]
        place = self.random.randint(0, len(lines))
        replaced = self.random.choice((0, 0, 1))
        return "\n\n".join([*lines[:place], line, *lines[place + replaced :]])

    def some_claim(self, member):
        claims = [entry for entry in lifecycle.list_entries(self.open(member), limit=None) if entry.compiled_at]
        return self.random.choice(sorted(claims, key=lambda entry: entry.content)) if claims else None

    def exchange(self, member):
        member.exchange(self.trees[member][0])

    def save_text(self, member):
        slug, line, ws = self.random.choice(SLUGS), self.words(), self.open(member)
        try:
            text = pages.get_page(ws, slug).content if slug else pages.get_context(ws).hand_written
        except NotFound:
            text = ""
        text = self.with_line(text, line)
        pages.save_page(ws, slug, text) if slug else pages.save_context(ws, text)
        self.saved_lines.add((slug, line))
        # Whoever saves a text stands by all of it.
        self.branch_lines -= set(text.split("\n\n"))

    def delete_page(self, member):
        if "on-call" in [page.slug for page in pages.list_pages(self.open(member))]:
            pages.delete_page(self.open(member), "on-call")

    def publish(self, member):
        member.publish(text := self.words(), directory=self.trees[member][0])
        self.claim_texts.add(text)

    def edit_claim(self, member):
        if (claim := self.some_claim(member)) and not claim.dismissed:
            lifecycle.edit_entry(self.open(member), claim.id, content=(text := self.words()))
            self.claim_texts.add(text)

    def pin_or_dismiss(self, member):
        claim = self.some_claim(member)
        if claim and (claim.dismissed or self.random.random() < 0.4):
            lifecycle.dismiss(self.open(member), claim.id, undo=claim.dismissed)
        elif claim:
            lifecycle.pin(self.open(member), claim.id, undo=claim.pinned)

    def edit_by_hand(self, member):
        line, base = self.words(), self.trees[member][0] / BASE
        nodes = sorted(base.glob("nodes/*/*.md"))
        if nodes and self.random.random() < 0.5:
            node = self.random.choice(nodes)
            node.write_text(f"{node.read_text().rpartition('---')[0]}---\n\n{line}\n")
        else:
            page = base / "pages/runbook.md"
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(self.with_line(page.read_text().strip() if page.exists() else "", line) + "\n")
        return line

    def commit(self, member):
        return self.git(member, "add -A") and self.git(member, f"commit -qm change-{self.random.randrange(10**6)}")

    def git_pull(self, member):
        how = self.random.choice(("--rebase", "--no-rebase"))
        if self.on_main(member) and not self.git(member, f"pull -q --no-edit {how} -X theirs origin main"):
            self.git(member, "rebase --abort")
            self.git(member, "merge --abort")

    def commit_and_push(self, member):
        if self.on_main(member):
            self.commit(member)
            self.git_pull(member)
            self.git(member, "push -q origin main")

    def hardwon_pull(self, member):
        tree = self.trees[member][0]
        before = {line for text in files_under(tree).values() for line in text.decode(errors="replace").splitlines()}
        pull(self.open(member))
        after = str(files_under(tree))
        assert [line for line in self.branch_lines & before if line not in after] == []

    def stash(self, member):
        self.git(member, "stash -q -u")

    def stash_pop(self, member):
        if self.on_main(member) and not self.git(member, "stash pop -q"):
            self.reset(member)

    def reset(self, member):
        self.git(member, "reset -q --hard")
        self.git(member, "clean -qfd")

    def branch(self, member):
        """A pull request that is never merged."""
        self.stash(member)
        assert self.git(member, f"switch -qc review-{self.random.randrange(10**6)}")
        self.branch_lines.add(self.edit_by_hand(member))
        assert self.commit(member)

    def old_commit(self, member):
        self.stash(member)
        self.git(member, f"checkout -q --detach main~{self.random.randint(1, 3)}")

    def back_to_main(self, member):
        if not self.on_main(member):
            self.reset(member)
            self.trees[member].sort(key=lambda tree: tree != member.repo)
            self.reset(member)
            assert self.git(member, "switch -q main")

    def worktree(self, member):
        if len(self.trees[member]) == 1:
            member.git("worktree", "add", "-q", "-b", "second", str(member.root / "second"), "main")
            self.trees[member].append(member.root / "second")
        self.trees[member].reverse()

    def files(self):
        return {member: files_under(*trees) for member, trees in self.trees.items()}

    def step(self):
        member = self.random.choice(list(self.trees))
        [act] = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        print(member.root.name, act, self.trees[member][0].name)
        before = self.files()
        try:
            getattr(self, act)(member)
        except BadInput as error:
            assert "unresolved merge" in error.message
        changed = {who for who, files in self.files().items() if files != before[who]}
        assert changed <= (set() if act == "exchange" else {member})


def every_version(ws, slug):
    names = {step.version for step in versions.list_versions(ws, slug)} - {pages.ABSENT}
    return "\n".join(versions.get_version(ws, slug, name).content for name in names)


def every_claim_text(ws):
    with ws.db.read() as tx:
        claims = entries.where(tx)
        histories = entry_history.of_entries(tx, (claim.id for claim in claims)).values()
    return {claim.content for claim in claims} | {step.before.get("content") for past in histories for step in past}


@pytest.mark.parametrize("engine", ["postgresql"])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_file_changes_unasked_no_saved_text_is_lost_and_the_members_converge(crew, seed):
    members = [crew.clone(name) for name in ("ana", "ben", "cleo")]
    days = Days(seed, members)
    for number in range(STEPS):
        if number == BACKUP_AT:
            restore = crew.back_up()
        if number == RESTORE_AT:
            restore()
        days.step()

    # Files may differ, and each is served its own words. Without those, everybody must be served the same.
    for member in members:
        days.back_to_main(member)
        days.reset(member)
        days.git_pull(member)
    state = level(crew, *members)

    for ws in (crew.on_server(), *(member.open() for member in members)):
        history = {slug: every_version(ws, slug) for slug in {slug for slug, _ in days.saved_lines}}
        assert [line for slug, line in days.saved_lines if line not in history[slug]] == []
    assert days.claim_texts <= set().union(*(every_claim_text(member.open()) for member in members))
    on_server = str([state, every_claim_text(crew.on_server()), every_version(crew.on_server(), "runbook")])
    assert [line for line in days.branch_lines if line in on_server] == []
    assert days.saved_lines and days.claim_texts and days.branch_lines
