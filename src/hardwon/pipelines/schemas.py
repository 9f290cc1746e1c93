"""What a model's answers must look like, and how they are read."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from hardwon.errors import BadInput
from hardwon.model import ENTRY_TYPES, EntryType, NodeKind
from hardwon.text import fences
from hardwon.text.plain import without_terminal_codes

_DEEPEST = 20

_ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_NULL_IS_EMPTY = BeforeValidator(lambda value: [] if value is None else value)

Level = Literal["low", "medium", "high"]
CONFIDENCE: dict[Level, float] = {"low": 0.4, "medium": 0.7, "high": 0.9}

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Body = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=12_000)]
Lines = Annotated[list[Line], Field(max_length=50), _NULL_IS_EMPTY]


def level_of(confidence: float) -> Level:
    return min(CONFIDENCE, key=lambda level: abs(CONFIDENCE[level] - confidence))


class BadAnswer(BadInput):
    """An answer is not JSON, or not the JSON that was asked for."""


class Statement(BaseModel):
    """What a candidate and a proposed node have in common."""

    kind: Annotated[NodeKind, _ANY_CASE]
    entry_type: Annotated[EntryType | None, _ANY_CASE] = None
    tags: Lines
    title: Line
    summary: Line
    body: Body
    confidence: Annotated[Level, _ANY_CASE]

    def type_or(self, otherwise: EntryType | None = None) -> EntryType:
        """Its own type, else `otherwise`, else a default. A type of the other kind of node is passed over."""
        for entry_type in (self.entry_type, otherwise):
            if entry_type and ENTRY_TYPES[entry_type].kind == self.kind:
                return entry_type
        return "convention" if self.kind == "practice" else "discovery"


class Candidate(Statement):
    supports_existing_node: str | None = Field(None, max_length=500)
    contradicts_existing_node: str | None = Field(None, max_length=500)
    derived_from: Lines = []


class ProposalOutputSchema(BaseModel):
    practice: list[Candidate] = Field(max_length=100)
    map: list[Candidate] = Field(max_length=100)

    @model_validator(mode="after")
    def _each_in_its_list(self) -> Self:
        for kind, listed in (("practice", self.practice), ("map", self.map)):
            if stray := next((candidate for candidate in listed if candidate.kind != kind), None):
                raise ValueError(f"the {kind} list holds a candidate of kind {stray.kind}")
        return self

    @property
    def candidates(self) -> list[Candidate]:
        return [*self.practice, *self.map]


class ProposedNode(Statement):
    id: Line
    relates_to: Lines = []


class CuratorAction(BaseModel):
    action: Annotated[Literal["add", "modify", "contradict", "drop"], _ANY_CASE]
    candidate_origin: Line
    target_node_id: str | None = Field(None, max_length=500)
    proposed_node: ProposedNode | None = None
    rationale: Body
    suggested_resolution: Any = None


class CuratorOutputSchema(BaseModel):
    """The answer is an array. `claude --json-schema` takes only an object, so it may come wrapped in `actions`."""

    actions: list[CuratorAction] = Field(max_length=500)

    @model_validator(mode="before")
    @classmethod
    def _wrapped(cls, value: object) -> object:
        return {"actions": value} if isinstance(value, list) else value


class ProseOutputSchema(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500_000)]


Schema = TypeVar("Schema", bound=BaseModel)


def with_strings(value: Any, change: Callable[[str], str], depth: int = 0) -> Any:
    """A JSON value with every string changed. Changing its text instead would miss what is escaped there."""
    if depth > _DEEPEST:
        return None
    if isinstance(value, str):
        return change(value.encode(errors="replace").decode().replace("\0", ""))
    if isinstance(value, list):
        return [with_strings(item, change, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: with_strings(item, change, depth + 1) for key, item in value.items()}
    return value


def _json_in(text: str) -> object:
    # Local reasoning models put their thoughts in front of the answer.
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    text = text.strip()
    if not text:
        raise BadAnswer("no final result: the answer is empty")
    if not text.startswith(("{", "[")):
        block = fences.outermost(text)
        if block:
            text = block["code"]
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise BadAnswer(f"the answer is not JSON: {error.msg} at line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError):
        raise BadAnswer("the answer is not JSON that can be read: it is nested too deeply or too large") from None


def mismatch(error: ValidationError) -> str:
    problems = [f"{'.'.join(map(str, found['loc'])) or 'top level'}: {found['msg']}" for found in error.errors()]
    more = f" (and {len(problems) - 3} more)" if len(problems) > 3 else ""
    return "; ".join(problems[:3]) + more


def read_answer(text: str, schema: type[Schema], redact: Callable[[str], str]) -> Schema:
    try:
        return schema.model_validate(with_strings(_json_in(text), lambda part: redact(without_terminal_codes(part))))
    except ValidationError as error:
        raise BadAnswer(f"schema mismatch ({schema.__name__}): {mismatch(error)}") from None
