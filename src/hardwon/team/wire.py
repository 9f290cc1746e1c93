"""All that crosses between a machine and its team server. A field that is not listed here cannot leave."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from hardwon.model import EntryType, FeedbackType
from hardwon.store.wiki.text_history import Action
from hardwon.text.plain import storable

PROTOCOL = 2
# Clients of the first release send whatever their files say, and know nothing of histories. They are still served.
FIRST_PROTOCOL = 1


def _plausible(time: datetime) -> datetime:
    return time.astimezone(UTC) if 1970 <= time.year < 9000 else datetime.fromtimestamp(0, UTC)


Key = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]+$"), AfterValidator(storable)]
Words = Annotated[str, AfterValidator(storable)]
Time = Annotated[AwareDatetime, AfterValidator(_plausible)]
Number = Annotated[int, Field(ge=0, le=999_999)]


class Shared(BaseModel):
    # Unknown fields are passed over, so that a later release can add one without raising the protocol.
    model_config = ConfigDict(frozen=True, extra="ignore")


class SharedFact(Shared):
    number: Number
    text: Words


class SharedAnchor(Shared):
    path: Words
    symbol: Words | None = None
    digest: Words | None = None
    fact: Number | None = None


class SharedClaim(Shared):
    """`superseded_by` is a uid. `earlier` holds digests of the texts that this one replaced.

    `stamps` says when the server saw each part change. A push has them only for parts that the server has lost.
    """

    uid: Key
    node_id: Key | None = None
    entry_type: EntryType
    title: Words
    content: Annotated[Words, Field(min_length=1)]
    facts: list[SharedFact] = []
    tags: list[Words] = []
    paths: list[Words] = []
    anchors: list[SharedAnchor] = []
    confidence: Annotated[float, Field(ge=0, le=1)]
    pinned: bool = False
    compiled: bool = False
    created_at: Time
    last_relevant_at: Time
    dismissed: bool = False
    superseded_by: Key | None = None
    supersession_reason: Words | None = None
    earlier: list[Key] = []
    stamps: dict[Key, Time] = {}


class SharedFeedback(Shared):
    """`voice` is a digest of an agent's session, by which its feedback counts once. The server fills in `author`."""

    uid: Key
    claim: Key
    fact: Number | None = None
    type: FeedbackType
    content: Words
    time: Time
    voice: Key | None = None
    settled: bool = False
    author: Words = ""


class SharedConflict(Shared):
    one: Key
    other: Key
    resolution: Literal["replace", "reject", "keep-both"] | None = None

    @property
    def key(self) -> str:
        return " ".join(sorted((self.one, self.other)))


class SharedText(Shared):
    """A manual page, or with an empty slug the hand-written context. `earlier` lists the versions that it replaced.

    Only clients of the first release push these, with the version that they started from as `base`.
    """

    slug: Words
    title: Words = ""
    content: Words = ""
    deleted: bool = False
    base: Key | None = None
    earlier: list[Key] = []


class SharedVersion(Shared):
    """A record of a text's history. A push has the text of its `base` too if the server may not know that version.

    The server fills in `author` and `time`, unless the record is `resent` because a restore lost it.
    """

    uid: Key
    slug: Words
    version: Key
    title: Words = ""
    content: Words = ""
    base: Key
    base_text: SharedText | None = None
    action: Action
    aside: bool = False
    author: Words = ""
    time: Time
    resent: bool = False


class ClaimChange(Shared):
    """`base` names the parts that changed, each with the digest that the sender believes the server to have."""

    claim: SharedClaim
    base: dict[Key, Words]


class Push(Shared):
    """Sending a `batch` again changes nothing. `commits` and `forgotten` are digests, and the latter needs an admin."""

    protocol: int
    client: Key
    batch: Key
    seen: int = 0
    claims: list[ClaimChange] = []
    feedback: list[SharedFeedback] = []
    conflicts: list[SharedConflict] = []
    texts: list[SharedText] = []
    versions: list[SharedVersion] = []
    commits: list[Key] = []
    forgotten: list[Key] = []


class Answer(Shared):
    """The client shows `seen` with its next request.

    `rewound` says that the server has lost what this client saw there, as after a restore from a backup.
    """

    seen: int = 0
    rewound: bool = False


class Receipt(Answer):
    """The uids of the claims taken with their `stamps`, and the server's version of other claims and of texts."""

    accepted: list[Key]
    stamps: dict[Key, dict[Key, Time]] = {}
    claims: list[SharedClaim] = []
    texts: list[SharedText] = []
    conflict_pages: list[Words] = []


class Changes(Answer):
    """One page. Ask again with `after` until that is null.

    Each page has claims and versions. The last has all the rest, and its `revision` is the next `since`.
    """

    revision: int
    after: str | None = None
    role: Literal["reader", "writer", "admin"] = "writer"
    settings: dict[Key, Any] = {}
    claims: list[SharedClaim] = []
    versions: list[SharedVersion] = []
    feedback: list[SharedFeedback] = []
    conflicts: list[SharedConflict] = []
    texts: list[SharedText] = []
    commits: list[Key] = []
    forgotten: list[Key] = []
