"""Whatever people do, in whatever order, the wiki has only active claims and loses no hand-written text."""

import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hardwon.model import ENTRY_TYPES
from hardwon.project.entries import lifecycle
from hardwon.project.wiki import compile as wiki_compile
from hardwon.project.wiki import pages
from tests.support.sandbox import Sandbox
from tests.support.wiki import BASE, ScriptedWriter, learn, numbered, without_vectors

PICK = st.integers(0, 50)


class Team(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.box = Sandbox(root)
        self.box.commit()
        self.box.git("branch", "other")
        without_vectors(self.box)
        self.branch, self.words = "main", 0
        self.written = {"main": {}, "other": {}}
        self.claims, self.ended, self.compiled, self.expires = [], set(), set(), {}
        self.add("bug")
        self.add("pattern")
        self.compile(False)

    def fresh_words(self):
        self.words += 1
        return f"Hand-written sentence {self.words}."

    def live(self):
        return [claim for claim in self.claims if claim.id not in self.ended]

    def active(self):
        return {claim.id for claim in self.live() if self.box.clock.now <= self.expires[claim.id]}

    @rule(entry_type=st.sampled_from(["bug", "pattern", "decision"]))
    def add(self, entry_type):
        self.claims.append(claim := learn(self.box, numbered(len(self.claims)), entry_type))
        self.expires[claim.id] = claim.last_relevant_at + ENTRY_TYPES[entry_type].window

    @precondition(lambda self: self.live())
    @rule(pick=PICK)
    def dismiss(self, pick):
        claim = self.live()[pick % len(self.live())]
        lifecycle.dismiss(self.box.open(), claim.id)
        self.ended.add(claim.id)
        self.written[self.branch].pop(claim.id, None)

    @precondition(lambda self: len(self.live()) > 1)
    @rule(pick=PICK)
    def supersede(self, pick):
        *older, new = self.live()
        old = older[pick % len(older)]
        lifecycle.supersede(self.box.open(), old.id, new.id, "things changed")
        self.ended.add(old.id)

    @rule(days=st.sampled_from([7, 35, 91]))
    def let_time_pass(self, days):
        self.box.clock.advance(days=days, minutes=1)

    @rule(name=st.sampled_from(["context.md", "pages/patterns.md", "pages/notes.md"]), by_hand=st.booleans())
    def edit_text(self, name, by_hand):
        text = self.written[self.branch][name] = self.fresh_words()
        if by_hand:
            self.box.write(f"{BASE}/{name}", text)
        elif name == "context.md":
            pages.save_context(self.box.open(), text)
        else:
            pages.save_page(self.box.open(), name.removeprefix("pages/"), text)

    def node_path(self, number):
        return self.box.repo / BASE / f"nodes/practice/{lifecycle.get_entry(self.box.open(), number).node_id}.md"

    @precondition(lambda self: self.live())
    @rule(pick=PICK)
    def edit_node(self, pick):
        claim = self.live()[pick % len(self.live())]
        if (path := self.node_path(claim.id)).exists():
            text = self.written[self.branch][claim.id] = self.fresh_words()
            path.write_text(f"{path.read_text()}\n{text}\n")
            clock = lifecycle.get_entry(self.box.open(), claim.id).last_relevant_at
            self.expires[claim.id] = clock + ENTRY_TYPES[claim.entry_type].window

    @rule()
    def switch_branch(self):
        self.box.commit()
        self.branch = "other" if self.branch == "main" else "main"
        self.box.git("checkout", "-q", self.branch)

    @rule(with_model=st.booleans())
    def compile(self, with_model):
        wiki_compile.compile_(self.box.open(), writer=ScriptedWriter() if with_model else None)
        self.compiled |= self.active()

    @rule()
    def rebuild(self):
        wiki_compile.rebuild(self.box.open())
        self.compiled |= self.active()

    @invariant()
    def the_wiki_has_the_active_compiled_claims_and_no_others(self):
        ws = self.box.open()
        assert {
            int(n) for n in re.findall(r"\bK(\d+)", pages.get_context(ws).generated)
        } == self.active() & self.compiled
        assert {number for page in pages.all_pages(ws).values() for number in page.members} <= self.active()

    @invariant()
    def no_hand_written_text_is_lost(self):
        ws = self.box.open()
        for name, text in self.written[self.branch].items():
            if name == "context.md":
                assert pages.get_context(ws).hand_written == text
            elif isinstance(name, str):
                assert pages.get_page(ws, name.removeprefix("pages/")).content == text
            elif not lifecycle.get_entry(ws, name).dismissed:
                assert text in self.node_path(name).read_text()


def test_any_history_keeps_the_context_true_and_peoples_words_safe(tmp_path_factory):
    run_state_machine_as_test(
        lambda: Team(tmp_path_factory.mktemp("team")), settings=settings(max_examples=8, stateful_step_count=20)
    )
