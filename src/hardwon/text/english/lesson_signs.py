"""Wording that makes a passage more or less likely to hold a lesson, each with its weight and an example.

A weight is roughly the change in log-odds. The patterns are for lower-case text, which is searched several
times faster than text in any case.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Sign:
    pattern: re.Pattern[str]
    weight: float
    example: str


def _sign(words: str, weight: float, example: str) -> Sign:
    return Sign(re.compile(rf"\b(?:{words})(?!\w)"), weight, example)


CAUSE = _sign(
    r"root cause|(?:real|actual|underlying) (?:cause|problem|issue|reason)|turn(?:s|ed) out|culprit|caused by"
    r"|the (?:problem|issue|bug|cause|reason|catch|answer)(?: is| was|:)|(?:that's|that is|this is|which is) why",
    0.5,
    "It turns out that the pool is made before the fork.",
)
REASON = _sign(
    r"because|since|otherwise|due to|so that|caus(?:es|ed|ing)|(?:which|this|that) means|to (?:avoid|prevent)"
    r"|prevent(?:s|ing)|ensures|(?<=[,—] )so",
    0.3,
    "It runs last because it reads the views.",
)
CURE = _sign(
    r"the (?:\w+ )?(?:fix|solution)|fix(?:ed)?:|fixed by|work-?around|rule of thumb|gotcha|lesson|keep in mind",
    0.55,
    "The workaround is to pin the driver.",
)
LIMIT = _sign(
    r"cannot|can't|(?:does|do|is|are|will|was|did)(?: not|n't)|won't|only|never|always|must|requires?|at most|limits?"
    r"|cap(?:s|ped)?|rejects?|unsupported|unconditional(?:ly)?",
    0.35,
    "The gateway rejects more than ten items.",
)
SURPRISE = _sign(
    r"silent(?:ly)?|actually|even (?:if|though|when|with)|by (?:design|default)|on purpose|deliberate(?:ly)?"
    r"|intentional(?:ly)?|known (?:bug|issue|limitation)|bug in|eventually|race|stale|flaky|leak(?:s|ed|ing)?"
    r"|ignor(?:es|ed)|honou?r(?:s|ed)|unlike|despite|explicit(?:ly)?",
    0.25,
    "The driver silently drops the option.",
)
CHOICE = _sign(
    r"instead|rather than|(?<=, )not|no longer|decid(?:ed|ion)|decision|agreed|settled|chose|convention|policy"
    r"|going forward|from now on|(?<=\w )now|replac(?:ed|es)|canonical|source of truth|stays?|keeps?|defaults?",
    0.25,
    "Amounts are cents rather than floats.",
)
FAILURE = _sign(
    r"fail(?:s|ed|ing|ures?)?|crash(?:es|ed)?|hangs?|blocks?|stall(?:s|ed)?|time(?:s|d)? ?out|breaks?|broke|exceeds?",
    0.25,
    "The import times out.",
)
TEACHING = _sign(
    r"always|never|don'?t|do not|must|should(?:n'?t)?|make sure|ensure|remember|forg[eo]t|why (?:did|do|are|is)\w*"
    r"|we|i (?:want|prefer|meant|told|said)|no|not|let'?s|wrong|again|when(?:ever)?",
    0.9,
    "Make sure that the changelog is written.",
)
GUESS = _sign(
    r"might|may be|maybe|perhaps|probably|likely|could|i (?:think|suspect|guess|recommend)|i'd|would|seems?"
    r"|option [a-d1-4]|if you",
    -0.25,
    "It might be the cache.",
)
PROGRESS = _sign(
    r"let me|i'll|i need to|want me to|shall i|should i|(?:tests?|checks?|build) (?:\w+ )?pass(?:es|ed)?|pushed"
    r"|lgtm|nit|reviewers?|verify|round \d",
    -0.35,
    "Let me run it.",
)

OF_ANYONE = (CAUSE, REASON, CURE, LIMIT, SURPRISE, CHOICE, FAILURE)
OF_THE_AGENT = (*OF_ANYONE, GUESS, PROGRESS)
OF_A_PERSON = (*OF_ANYONE, TEACHING)

# A person's message that reports trouble or asks for a reason. Its answer tends to explain something.
TROUBLE = re.compile(r"\b(?:fail|error|why|bug|issue|fix|broke|crash|wrong|slow|investigat|not work)")
