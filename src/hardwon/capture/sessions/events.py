"""Following one transcript event by event. All its text passes redaction here, before anything cuts it."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from msgspec import Struct, field, structs

from hardwon.agents.events import At, Called, Event, Prompt, Reply, Report, Returned, Rewound, Shown, ToolKind
from hardwon.capture.clean_prose import Place, plain, without_narration, without_our_notes
from hardwon.capture.extract import findings, fixes, personal_rules, places, rules, shell_commands
from hardwon.capture.sessions import echo
from hardwon.capture.sessions.excerpts import Exchanges, Outline
from hardwon.capture.sessions.harvest import Harvest
from hardwon.model import Draft, Excerpt, Source
from hardwon.store.sessions.bookmarks import Session
from hardwon.text import error_lines
from hardwon.text.redaction.redactor import Redactor
from hardwon.text.sentences import clip
from hardwon.text.wrappers import is_scheduled, without_wrappers

_MOST_CALLS = 32
_MOST_REPORTS = 50
_MOST_COMMITS = 50
_MOST_TOKENS = 100_000_000
# A longer command is a script, and a longer edit a rewrite: neither is told as a fix.
_LONGEST_STEP = 2000
_RAW_CONFIDENCE = 0.4
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.{0,200})", re.MULTILINE)


class MadeCommit(Struct, array_like=True):
    """A commit that the agent made. `subject` holds the checksums of its subject's terms."""

    time: datetime
    id: str
    subject: list[int]


class Thread(Struct):
    """What one reading of a transcript hands to the next, other than text."""

    outline: Outline = field(default_factory=Outline)
    session: str = ""
    began_in: str = ""
    ours: bool = False
    shown: echo.Memory = []
    reports: list[int] = []
    editing: bool = False
    # Once any tool has spoken, the agent's words may be a page's or a file's.
    heard_tools: bool = False
    # A program wrote its only prompt.
    job: bool = False
    commits: list[MadeCommit] = []
    personal_rules: echo.Memory = []


class Call(Struct, array_like=True):
    kind: ToolKind
    ours: bool
    tool: str = ""
    command: str = ""
    files: tuple[str, ...] = ()
    old: str = ""
    new: str = ""


class Pending(Struct):
    """The text that one reading hands to the next."""

    calls: dict[str, Call] = {}
    delegated: dict[str, Call] = {}
    failures: list[fixes.Failure] = []


class Follower:
    def __init__(
        self,
        agent: str,
        redactor: Redactor,
        worktrees: Sequence[str],
        thread: Thread,
        pending: Pending,
        last: Excerpt | None,
    ) -> None:
        self.thread = thread
        self._agent, self._redactor, self._worktrees, self._pending = agent, redactor, worktrees, pending
        self._exchanges = Exchanges(agent, thread.outline, last)
        self._echoes = echo.Echoes(thread.shown)
        self._place = Place.of(worktrees, thread.began_in)
        self._harvest = Harvest()
        self._files: dict[str, str] = {}
        self._last_edited = list(last.files) if last else []

    def follow(self, events: Iterable[Event]) -> Harvest:
        spoken: dict[str, At] = {}
        for event in events:
            if event.at.cwd and not self.thread.began_in:
                self.thread.began_in = plain(event.at.cwd)
                self._place = Place.of(self._worktrees, self.thread.began_in)
            if isinstance(event, Prompt | Reply):
                event = structs.replace(event, at=self._storable(event.at))
                spoken[event.at.session] = event.at
                if not self.thread.session:
                    self.thread.ours = isinstance(event, Prompt) and echo.is_our_prompt(event.text)
                self.thread.session = event.at.session
            if not self.thread.ours:
                self._take(event)
        harvest, self._harvest = self._harvest, Harvest()
        harvest.excerpts = self._exchanges.take()
        if not self.thread.ours:
            harvest.sessions = {name: Session(name, self._agent, at.branch, at.time) for name, at in spoken.items()}
        return harvest

    def pending(self) -> Pending:
        """Calls are redacted only now, because nearly all have ended, unused, before the bookmark moves."""

        def safe(call: Call) -> Call:
            command, old, new = map(self._safe, (call.command, call.old, call.new))
            return structs.replace(call, command=command, old=old, new=new, files=tuple(map(self._safe, call.files)))

        return structs.replace(self._pending, calls={name: safe(call) for name, call in self._pending.calls.items()})

    def _take(self, event: Event) -> None:
        match event:
            case Called():
                self._called(event)
            case Returned():
                self._returned(event)
            case Reply():
                self._replied(event)
            case Prompt():
                self._prompted(event)
            case Report():
                self._reported(event)
            case Shown():
                if "hardwon" in event.text:
                    self._shown(event.text)
            case Rewound():
                if retraction := self._exchanges.rewind(self._storable(event.at).session, event.prompt):
                    self._harvest.retractions.append(retraction)
                    self._harvest.drafts = [
                        draft for draft in self._harvest.drafts if not retraction.covers(draft.source)
                    ]

    def _safe(self, text: str) -> str:
        if not text:
            return ""
        redacted = self._redactor.redact(plain(text))
        self._harvest.redacted.update(redacted.rules)
        return redacted.text.strip()

    def _storable(self, at: At) -> At:
        if at.session.isprintable() and (at.branch or "").isprintable() and not self._redactor.terms:
            return at
        return structs.replace(at, session=plain(at.session), branch=self._safe(at.branch or "") or None)

    def _source(self, at: At, speaker: Literal["person", "agent", "subagent"], quote: str | None = None) -> Source:
        at = self._storable(at)
        return Source(at.time, speaker, self._agent, at.session, branch=at.branch, quote=quote)

    def _shown(self, text: str) -> None:
        echo.remember(self.thread.shown, plain(text))
        self._echoes = echo.Echoes(self.thread.shown)

    def _without_echoes(self, words: str) -> str:
        """An agent's words without what it only repeats: our notes, and the person's personal rules."""
        words = self._echoes.removed_from(self._place.portable(words))
        return echo.without_personal_rules(words, self.thread.personal_rules)

    def _prompted(self, prompt: Prompt) -> None:
        if not (words := self._safe(without_wrappers(without_our_notes(prompt.text)))):
            return
        opens = not self.thread.outline.position
        rest, own_rules = personal_rules.split_off(words)
        for rule in own_rules:
            echo.remember_personal_rule(self.thread.personal_rules, self._place.portable(rule.text))
        # The rules in a job's prompt are the job's: "Answer in JSON. Never ask questions."
        self.thread.job = is_scheduled(words) or (prompt.headless and opens and rules.sets_a_task(rest))
        question = " ".join(self._safe(prompt.question).split())
        question = echo.without_personal_rules(question, self.thread.personal_rules)
        self._exchanges.said(prompt.at, self._place.portable(f"> {question}\n\n{rest}" if question else rest))
        self.thread.editing = False
        fixes.note_prompt(self._pending.failures)
        if self.thread.job:
            return
        for statement in rules.from_person(rest):
            self._stated(statement, prompt.at, "person")
        for rule in own_rules:
            text = self._place.portable(rule.text)
            draft = Draft(text, rule.entry_type, "capture", confidence=rule.confidence)
            self._harvest.personal.append(replace(draft, source=self._source(prompt.at, "person", text)))

    def _replied(self, reply: Reply) -> None:
        # A private span or a key may run over several sentences, so none is dropped before redaction.
        words = without_narration(self._safe(without_our_notes(reply.text)))
        if not (words := self._without_echoes(words)):
            return
        self._exchanges.replied(reply.at, words)
        if not self.thread.heard_tools and not self.thread.job:
            for statement in rules.from_agent(words):
                if not self._echoes.repeat(statement.text, echo.RESEMBLES):
                    self._stated(statement, reply.at, "agent")

    def _stated(self, statement: rules.Statement, at: At, speaker: Literal["person", "agent"]) -> None:
        said = self._place.portable(statement.text)
        root, folder = self._place.folder(at.cwd or self.thread.began_in)
        text, paths = places.confined(said, root, self._safe(folder), self._last_edited)
        draft = Draft(text, statement.entry_type, "capture", confidence=statement.confidence, paths=paths)
        self._harvest.drafts.append(replace(draft, source=self._source(at, speaker, said)))

    def _called(self, call: Called) -> None:
        self.thread.heard_tools = True
        ours = echo.is_ours(call)
        if call.kind == "delegate":
            waiting = self._pending.delegated
            waiting[call.call] = Call("delegate", False, self._safe(call.tool), clip(self._safe(call.command), 200))
        elif ours or call.kind in ("command", "edit"):
            waiting = self._pending.calls
            command = call.command if len(call.command) <= _LONGEST_STEP else ""
            old, new = (call.old, call.new) if len(call.old) + len(call.new) <= _LONGEST_STEP else ("", "")
            files = tuple(filter(None, (self._place.path(file, call.at.cwd) for file in call.files)))
            waiting[call.call] = Call(call.kind, ours, "", command, files, old, new)
        else:
            return
        if len(waiting) > _MOST_CALLS:
            del waiting[next(iter(waiting))]

    def _returned(self, result: Returned) -> None:
        call = self._pending.calls.pop(result.call, None)
        if call is None or result.outcome == "refused":
            return
        if call.ours:
            self._shown(result.output)
        elif call.kind == "edit" and result.outcome == "ok":
            self._edited(call)
        elif call.kind == "command":
            self._note_commit(call, result)
            if call.command and (result.outcome == "failed" or self._pending.failures):
                self._ran(call, result)

    def _note_commit(self, call: Call, result: Returned) -> None:
        """A command that was too long to keep is most often a commit with its message."""
        if "commit" in call.command or not call.command:
            found = _COMMITTED.findall(result.output)
            made = [MadeCommit(result.at.time, commit, echo.checksums(subject)) for commit, subject in found]
            self.thread.commits = [*self.thread.commits, *made][-_MOST_COMMITS:]

    def _edited(self, call: Call) -> None:
        for written in call.files:
            if (file := self._files.get(written)) is None:
                file = self._files[written] = self._safe(written)
            if not self.thread.editing:
                self._last_edited = []
            self._last_edited.append(file)
            self.thread.editing = True
            self._exchanges.edited(file)
            if self._pending.failures:
                old, new = (self._place.portable(self._safe(text)) for text in (call.old, call.new))
                fixes.note_step(self._pending.failures, fixes.edit_step(file, old, new))

    def _ran(self, call: Call, result: Returned) -> None:
        if shell_commands.only_looks(call.command):
            return
        command = self._place.portable(shell_commands.core(self._safe(call.command)))
        if result.outcome == "failed":
            if error := error_lines.telling_lines(self._place.portable(self._safe(result.output))):
                fixes.note_failure(self._pending.failures, command, error, self.thread.editing)
            return
        output = self._place.portable(result.output)
        for fix in fixes.note_success(
            self._pending.failures, command, output, shell_commands.hides_status(call.command)
        ):
            if not self._echoes.repeat(fix.content) and not rules.gives_orders(fix.content):
                draft = Draft(fix.content, "bug", "fix", fix.title, confidence=_RAW_CONFIDENCE, failure=fix.failure)
                self._harvest.drafts.append(replace(draft, source=self._source(result.at, "agent")))

    def _reported(self, report: Report) -> None:
        self.thread.heard_tools = True
        asked = self._pending.delegated.get(report.call) or Call("delegate", False)
        task = self._safe(report.task) or asked.command
        # The same report can arrive both as a tool's result and as a notification.
        checksum = zlib.crc32(report.text.strip().encode(errors="replace"))
        if checksum in self.thread.reports or not findings.is_research(report.role or asked.tool, task):
            return
        self.thread.reports = [*self.thread.reports[-_MOST_REPORTS:], checksum]
        text = self._without_echoes(self._safe(without_our_notes(report.text)))
        if finding := findings.finding_in(text, self._place.portable(task)):
            source, tokens = self._source(report.at, "subagent"), min(max(report.tokens, 0), _MOST_TOKENS)
            draft = Draft(finding.summary, "discovery", "finding", finding.title, finding.facts, source=source)
            self._harvest.drafts.append(replace(draft, confidence=_RAW_CONFIDENCE, research_tokens=tokens))
