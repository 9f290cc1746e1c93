"""The moments at which a session has just learnt something, found as its events come in."""

from dataclasses import dataclass
from enum import StrEnum

from hardwon.agents.events import Called, Event, Prompt, Reply, Returned, Rewound
from hardwon.capture.clean_prose import without_our_notes
from hardwon.capture.extract import personal_rules, rules
from hardwon.capture.lessons.bugs import CURE_WITHIN, names_a_cause
from hardwon.capture.lessons.paragraphs import paragraphs
from hardwon.capture.lessons.repeats import Aside, asides_in
from hardwon.store.sessions.history import Said
from hardwon.text.english import bug_wording, corrections
from hardwon.text.english.asides import Force
from hardwon.text.plain import digest, folded
from hardwon.text.wrappers import is_scheduled, without_wrappers

# A hunt is long from this many tool calls. A subagent makes many of its own.
LONG_HUNT = 12
_CALLS_OF_A_SUBAGENT = 6
# A longer message is a specification, a review or a paste.
_LONGEST_CORRECTION = 700
_LONGEST_REPLY = 20_000
_SHORTEST_EXPLANATION = 200
_MOST_ASIDES = 50
# Writing a plan or a document is not yet acting on it.
_PROSE_FILES = (".md", ".mdx", ".txt", ".rst")


class Kind(StrEnum):
    """The value says it for the log."""

    CORRECTION = "a person corrected the agent"
    REPETITION = "a person had to repeat themselves"
    HUNT = "a long hunt ended in a fix"
    DECISION = "a plan with a decision was approved"


@dataclass(frozen=True)
class Moment:
    """`key` is the same however often the words that made the moment are read."""

    kind: Kind
    key: str


def _moment(kind: Kind, words: str) -> Moment:
    return Moment(kind, digest(folded(words))[:16])


class Lookout:
    """Watches one session. `latest` is its last moment, until the agent records a lesson or the talk moves on."""

    def __init__(self) -> None:
        self.latest: Moment | None = None
        self._has_begun = False
        self._calls = 0
        self._has_edited = False
        self._is_in_trouble = False
        # A cause or a plan, which becomes a moment when the agent acts on it.
        self._proposed: Moment | None = None
        self._awaits_answer = False
        self._prompts_since = 0
        self._asides: list[tuple[str, Aside]] = []

    def see(self, event: Event) -> None:
        match event:
            case Prompt():
                self._prompted(event)
            case Reply():
                self._replied(event)
            case Called():
                self._called(event)
            case Returned(outcome="refused"):
                self._proposed = None
            case Rewound():
                self.latest = self._proposed = None

    def in_prompt(self, prompt: Prompt) -> Moment | None:
        """The moment that a person's message makes. A hook hears the message before the transcript has it."""
        words = without_wrappers(without_our_notes(prompt.text))
        if len(words) > _LONGEST_CORRECTION or is_scheduled(words):
            return None
        # Capture keeps these for the person alone. An agent would record them for the whole team.
        _, personal = personal_rules.split_off(words)
        if personal:
            return None
        sentences = [sentence.lower() for sentence in rules.typed_sentences(words)]
        sentences = [sentence for sentence in sentences if not corrections.FOR_NOW.search(sentence)]
        asides = _asides_of(prompt, words)
        if any(map(corrections.REPEATS.search, sentences)) or self._was_said_before(words, asides):
            return _moment(Kind.REPETITION, words)
        complains = any(_is_complaint(aside) for aside in asides)
        if complains or any(map(corrections.CORRECTS.match, sentences)):
            return _moment(Kind.CORRECTION, words)
        # At the start of a session, the same words only set out the task.
        if self._has_begun and (_shows_the_way(sentences) or any(rules.from_person(words))):
            return _moment(Kind.CORRECTION, words)
        return None

    def _was_said_before(self, words: str, asides: list[Aside]) -> bool:
        """The very same message is the one that the hook has heard already, or a retry."""
        earlier = [aside for message, aside in self._asides if message != words]
        return any(aside.is_like(other) for aside in asides for other in earlier)

    def _prompted(self, prompt: Prompt) -> None:
        # The hook of this prompt was the last chance for the moments of the turn before it.
        self.latest = self.in_prompt(prompt)
        words = without_wrappers(without_our_notes(prompt.text))
        if len(words) <= _LONGEST_CORRECTION:
            self._asides = [*self._asides, *((words, aside) for aside in _asides_of(prompt, words))][-_MOST_ASIDES:]
        # A hunt goes on over several turns while the agent only looks, or while the person reports trouble.
        reports_trouble = bool(bug_wording.FAILS.search(words[:_LONGEST_REPLY]) or bug_wording.NOT_MENDED.search(words))
        if self._has_edited and not (self._is_in_trouble and reports_trouble):
            self._calls, self._is_in_trouble = 0, False
        self._is_in_trouble = self._is_in_trouble or reports_trouble
        self._has_edited = self._awaits_answer = False
        self._prompts_since += 1
        if self._prompts_since > CURE_WITHIN:
            self._proposed = None

    def _replied(self, reply: Reply) -> None:
        self._has_begun = True
        text = reply.text[:_LONGEST_REPLY]
        lowered = text.lower()
        is_plan = reply.is_plan or bool(corrections.PLAN_HEADING.search(lowered))
        # The hunt that led to a plan may have been in the session before.
        if (is_plan or self._calls >= LONG_HUNT) and self._explains_trouble(text):
            hunt = _moment(Kind.HUNT, text)
            if self._has_edited and not is_plan:
                self._happened(hunt)
            else:
                self._propose(hunt, awaits_answer=False)
        elif _decides(lowered, is_plan):
            # A client that marks a plan also asks the person, and lets the agent go on only if they approve.
            self._propose(_moment(Kind.DECISION, text), awaits_answer=not reply.is_plan)

    def _propose(self, moment: Moment, awaits_answer: bool) -> None:
        self._proposed, self._awaits_answer, self._prompts_since = moment, awaits_answer, 0

    def _explains_trouble(self, reply: str) -> bool:
        """Once the person has reported trouble, an explanation need not be announced as its cause."""
        if self._is_in_trouble and len(reply) >= _SHORTEST_EXPLANATION and bug_wording.EXPLAINS_TROUBLE.search(reply):
            return True
        return names_a_cause(paragraphs(reply))

    def _called(self, call: Called) -> None:
        self._has_begun = True
        self._calls += _CALLS_OF_A_SUBAGENT if call.kind == "delegate" else 1
        if call.tool.endswith("add_knowledge") or "hardwon add " in call.command:
            self.latest, self._proposed, self._calls = None, None, 0
        elif call.kind == "edit" and not all(file.endswith(_PROSE_FILES) for file in call.files):
            self._has_edited = True
            if self._proposed and not self._awaits_answer:
                self._happened(self._proposed)

    def _happened(self, moment: Moment) -> None:
        """An agent names a cause again when it sums up, and that is no second hunt."""
        if self.latest is None or self.latest.kind != moment.kind:
            self.latest = moment
        self._proposed, self._calls = None, 0


def _asides_of(prompt: Prompt, words: str) -> list[Aside]:
    """Those that insist or complain. Asking for the same thing twice is routine."""
    said = Said(prompt.at.session, 0, prompt.at.time, words)
    return [aside for aside in asides_in(said) if aside.form.force > Force.REQUEST]


def _is_complaint(aside: Aside) -> bool:
    """A thing that "is missing" is as often a symptom, so the complaint must be of the agent or of a repeat."""
    return aside.form.force == Force.COMPLAINT and bool(corrections.BLAMES.search(aside.sentence.lower()))


def _shows_the_way(sentences: list[str]) -> bool:
    statements = [sentence for sentence in sentences if not sentence.endswith("?")]
    said = " ".join(statements)
    rejects = any(map(corrections.REJECTS.match, statements))
    return bool(corrections.FOR_GOOD.search(said) or (rejects and corrections.TEACHES.search(said)))


def _decides(lowered: str, is_plan: bool) -> bool:
    if is_plan and corrections.DECIDES.search(lowered):
        return True
    return bool(corrections.OFFERS_WAYS.search(lowered) and corrections.RECOMMENDS.search(lowered))
