"""What English wording gives away: which words say little, and which sentences conclude, narrate or take back."""

import re

from hardwon.text.tokens import terms

# Words of any request to an agent. A project's own counts show this too, but only once it is large.
EVERYDAY = frozenset(
    terms("""
    able actually add already always anything back break bug build change check code create current every exist explain
    file find first fix get give go good handle happen help implement instead issue keep know last like look make many
    mean much need never new next old one please problem project put really repo right run say see seem set show
    something start still support sure take tell test thing think time try two update use want way well work write wrong
    """)
)

# Words that steer a conversation, or ask for a routine step, without being about anything.
STEERING = frozenset(
    terms("""
    agree ahead alright amazing apply approve awesome branch bye cancel carry commit continue cool correct done
    everything exactly excellent fail fine finish great hello hey hi hm hmm lgtm maybe merge nah nice nope oh ok okay
    open option perfect plan pls pr proceed push ready redo resume retry revert review ship sorry sound step stop
    thank thanks thx undo wait yeah yep yes yup
    """)
)

RESPONDS = re.compile(
    r">|(?:yes|yeah|yep|no|nope|nah|not|right|exactly|correct|agreed|sure|fine|good|but|and|so|then|hmm|wait|careful"
    r"|actually|instead|don'?t|that|it|they|those|we tried|tried|still|why|what about)\b",
    re.IGNORECASE,
)

PROPOSES = re.compile(r"\b(?:i|we)(?:['’](?:ll|d)| (?:will|would|can|could|suggest|propose))\b", re.IGNORECASE)

MOVES_ON = re.compile(
    r"(?:\w+\W+){0,2}(?:different|another|unrelated|separate(?:ly)?|next|something else|by the way|btw)\b",
    re.IGNORECASE,
)

CONCLUDES = re.compile(
    r"\b(?:because|root cause|caused by|turns out|the (?:fix|cause|problem|issue|reason|rule|answer)|settled|decided"
    r"|agreed|recap|final|must|never|always|only|exactly|instead|rather than|so that|means|stays?|keeps?"
    r"|deliberately|on purpose|intentional\w*|otherwise|requires?|workaround|no longer)\b|, so ",
    re.IGNORECASE,
)

SUMS_UP = re.compile(
    r"\b(?:recap|to sum up|summary|in short|settled|final|decided|agreed|root cause|the (?:fix|answer)|rule|policy)\b",
    re.IGNORECASE,
)

DENIES = re.compile(r"\b(?:not|never|no|avoid|without|cannot)\b|n['’]t\b", re.IGNORECASE)

# A person says how a thing is to be done.
LAYS_DOWN = re.compile(r"\b(?:should(?:n['’]t)?|must|never|always|don['’]t|do not|instead)\b", re.IGNORECASE)

REFERS_BACK = re.compile(
    r"(?:That|This|It|These|Those|They|Both|So|But|And|Also|Then|However|Otherwise|Instead|Which|For example)\b"
)

# A pronoun with no noun after it, which cannot be understood without what came before.
DANGLES = re.compile(
    r"(?:It|They|Both)\b|(?:That|This|These|Those)(?:['’]s| (?:are|were|will|would|should|now|also|just|only|\w+s))\b"
)

# Anywhere in a person's request, these stand for something that was said before it.
POINTS_BACK = re.compile(r"\b(?:this|that|these|those|its?|them|both|here|above|earlier|also)\b", re.IGNORECASE)

# What any report may be headed or announced with. "Options" or "Next steps" would say that a thing was not done.
SAYS_NOTHING = re.compile(
    r"(?:here(?:['’]s| is| are) )?(?:(?:a|the) )?(?:(?:quick|short|full) )?(?:(?:summary|overview) of )?"
    r"(?:context|summary|overview|background|details|analysis|results?|(?:key |all )?(?:findings|changes)(?: made)?"
    r"|what (?:i |was |has )?(?:did|done|found|changed|landed))\W*$",
    re.IGNORECASE,
)

_NARRATES = re.compile(
    r"(?:(?:now|first|next|then|ok(?:ay)?|good|great|perfect|excellent|alright|actually|wait|also|but|so)\W+)*"
    r"(?:let me|let['’]s|(?:before )?i(?:['’]ll| will| need to| should| can see| see|(?:['’]m| am) \w+ing)\b"
    r"|now (?!(?:the|it|they|this|that|we|you|every|all|each|both|only|when|if|a|an)\b)[a-z]"
    r"|need to|please (?:re)?run|the user (?:wants|asked|is asking|chose)|<[a-z-]+>|(?:do you )?want me to"
    r"|would you like|if you(?: want|['’]d like)|shall i|should i|let me know|my apolog|i apolog|sorry"
    r"|(?:reading|running|checking|looking at|updating|writing|fixing|verifying|adding|creating|committing|starting) )",
    re.IGNORECASE,
)

REPORTS_PROGRESS = re.compile(
    r"\b(?:tests?|checks?|suite|builds?|lint)\b.{0,30}\b(?:pass(?:es|ed|ing)?|green|succeeds?|clean)\b|\b\d+ passed\b"
    r"|working tree is clean|^(?:all )?(?:done|applied|clean|passing|green)\b.{0,20}$"
    r"|^here(?:['’]s| is| are) (?:a |the |what|my ).{0,50}[:.]$",
    re.IGNORECASE,
)

_HANDS_IN = re.compile(
    r"(?:committed|pushed|amended|(?:pr|branch|worktree) (?:#\d+ )?(?:created|opened|updated|merged|removed|deleted|is)"
    r"|(?:created|opened) (?:\w+ ){0,2}(?:branch|pr))\b|(?:pr|new commit|commit):|`[0-9a-f]{7,12}` `",
    re.IGNORECASE,
)

LEAVES_OPEN = re.compile(
    r"\b(?:remaining|remains? (?:to|open)|still (?:needs?|open|fails?|failing|to do)|not yet|todo|next steps?"
    r"|follow-ups?|left (?:to do|open|for)"
    r"|(?:haven|hasn|didn)['’]t (?:yet )?(?:been )?(?:committed|pushed|tested|run|verified)"
    r"|uncommitted|you(?:['’]ll| will| still) need to|want me to|should i|shall i|would you like)\b",
    re.IGNORECASE,
)

# Not at the start of a sentence, where it only leads on to the next step.
NOW = re.compile(r"\w (?:now|these days)\b", re.IGNORECASE)

_PRAISE = r"(?:good|great|fair) (?:question|catch|point|call|idea|thinking|direction)|you['’]re (?:absolutely )?right"

_ACKNOWLEDGES = re.compile(
    r"(?:ok(?:ay)?|understood|noted|got it|will do|sure|done|fixed|fine|agreed|makes sense|found (?:it|the \w+)"
    rf"|the \w+ is clear(?: now)?|(?:{_PRAISE})(?: (?:on|about) [\w ]{{1,20}})?)\W*$",
    re.IGNORECASE,
)

TAKES_BACK = re.compile(
    r"\b(?:amend\w*|supersed\w*|revers\w+|revert\w*|no longer|any ?more|from now on|going forward|instead|replac\w+"
    r"|switch\w*|mov(?:ed|ing) (?:to|off|away|from)|migrat\w+|renam\w+|chang(?:ed|e of|e in|ing)"
    r"|revis\w+|dropp?(?:ed|ing)"
    r"|retir\w+|deprecat\w+|scratch that|overrid\w+|(?:is|are) now|now (?:use|is|are)\w*|new (?:rule|policy))\b",
    re.IGNORECASE,
)

_TURNS_TO_A_STEP = re.compile(
    r"\blet me\b|^(?:i(?:['’]ve| have) now|now i (?:have|see|understand)|i (?:now have|(?:just|also) need)"
    r"|i['’]m (?:already |now )?(?:on|in)|now (?:for|the (?:big|last|next))|next up|ready (?:for|to)|quick \w+ check"
    r"|(?:waiting|spawning|launching|resuming|continuing|setting up|analy[sz]ing|implementing) )\b"
    r"|^(?:good|great|perfect|excellent)(?:\W*|(?:,| —) [^`]{0,70})$"
    r"|^all (?:\w+ ){0,2}(?:fixed|applied|completed|updated|set)\W*$",
    re.IGNORECASE,
)

_INTERJECTION = re.compile(
    r"(?:(?:good|great|perfect|excellent|got it|ok(?:ay)?|done|right|found it|i see(?: the \w+| it)?|actually|however"
    r"|yes|yep|no|hmm|interesting|agreed|confirmed|correct|exactly|that said|(?:short|honest) answer"
    rf"|{_PRAISE})(?:[,.!:]| [—-]+) |(?:so|but|and|also),? )+",
    re.IGNORECASE,
)

_SHORT_REPORT = 160


def without_interjection(sentence: str) -> str:
    """The sentence without an opening such as "Good catch — " or "But", which answers something that is not shown."""
    opening = _INTERJECTION.match(sentence)
    if opening is None or opening.end() == len(sentence):
        return sentence
    rest = sentence[opening.end() :]
    is_plain_word = rest.split()[0].replace("'", "").isalpha() and rest.split()[0].islower()
    return rest[0].upper() + rest[1:] if is_plain_word else rest


def is_filler(sentence: str) -> bool:
    """Whether an agent's sentence only acknowledges, announces a step, or reports that a routine one went well."""
    if _ACKNOWLEDGES.match(sentence) or _HANDS_IN.match(sentence) or _TURNS_TO_A_STEP.search(sentence):
        return True
    if len(sentence) < _SHORT_REPORT and REPORTS_PROGRESS.search(sentence):
        return True
    if not _NARRATES.match(sentence):
        return False
    # Some agents announce a decision in the same voice as a routine step, but then they say why, or what it undoes.
    return not ("`" in sentence and (CONCLUDES.search(sentence) or TAKES_BACK.search(sentence)))
