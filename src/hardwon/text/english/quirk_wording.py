"""How a sentence says what a tool, a library or a service does, in a way that will still hold tomorrow."""

import re

LEAD_IN = re.compile(
    r"(?:(?:so|but|also|however|note(?: that)?|the answer|important|caveat"
    r"|(?:the |one )?(?:key|practical|tricky) \w+)[:,]? )+",
    re.I,
)
BEHAVES = re.compile(
    r"\b(?:cannot|can't|(?:does ?n.t|does not|don't|do not|won't|will not)"
    r" (?!have|exist|need|seem|appear|change|matter|know|see|use|cover)\w+"
    r"|only \w+s|(?:always|never|silently|unconditionally|automatically) \w+(?:s|ed)|requires|rejects|ignores|strips"
    r"|drops|caps|(?:hard-)?limits|treats|refuses|expects|truncates|caches|buffers|defaults to|panics"
    r"|(?:is|are) (?:an? )?(?:per-\w+|eventually|limited to|capped|case-\w+|not supported)|(?:cap|limit) is)\b"
)
# These say of themselves that they are worth keeping.
DECLARED = re.compile(
    r"(?:rule of thumb|gotcha|lesson(?: learn\w+)?|takeaway|pitfall)\b[^:]{0,40}: "
    r"|(?:it's|it is|this is) an? (?:known|confirmed|documented) (?:bug|issue|limitation) (?:in|with|of) ",
    re.IGNORECASE,
)
IT_IS = re.compile(r"^(?:it's|it is|this is) ", re.IGNORECASE)
OF_THE_MOMENT = re.compile(
    r"\b(?:i|you|your|we|our|my|currently|already|still|now|here|this|these|those|was(?:n't)?|were|missing|then|would|should(?:n't)?|PR|if|tests?)\b"
    r"|\b(?:more|less) (?:complex|work|setup|effort)\b|[:?]$",
    re.IGNORECASE,
)
# The subject is something else that was spoken of, a label, or a file of the project's own.
NO_SUBJECT = re.compile(r"\b(?:it|they)\b|^even\b|^\W*\"|[—→#+]|: (?![^`]*`\W)|\w\.[a-z]{1,4}`", re.IGNORECASE)
FOLLOWS_ON = re.compile(r"(?:So|Since|Instead|Use|Each|It|Without|Otherwise|When|That's why|Th(?:is|at) means)\b")
GIVES_A_REASON = re.compile(r"\b(?:so|since|because|otherwise|instead|means|silently)\b", re.IGNORECASE)
HAS_CONSEQUENCE = re.compile(r", so (?:it|they) (?:can't|cannot|must|ha(?:s|ve) to)\b")
