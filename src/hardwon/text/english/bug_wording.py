"""How an agent tells of a bug: the words that open its symptom, its cause and its cure, and those that cast doubt."""

import re


def _any(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(forms), re.IGNORECASE)


_OPENS = r"(?:(?:so|ok(?:ay)?|yes|found(?: it)?|i see|now i see|here's|got it)\b[\s,.:!—-]+){0,2}"
_REAL = r"(?:(?:real|actual|underlying|core|main) )?"
_IS = r"(?:\s*\([^()]{1,80}\))?(?: here)?(?: is| was| turned out to be|:| [—-]|\.$|$) ?"
# "The fix is simple: ..." says nothing before its colon.
_EMPTY = r"(?:(?:an? )?(?:now |very )?(?:clear|real|simple|obvious|straightforward|confirmed|one-line \w+)\b)?"
_THEN = rf"{_EMPTY}[\s:.,—-]*(?:that )?"

# Each of these four matches the words that announce a thing, which follows them or is in the next sentence.
ROOT_CAUSE = _any(
    rf"{_OPENS}(?:\w+ ){{0,3}}?(?:the |same )?{_REAL}(?:root cause|cause|culprit)(?: of [^:]{{3,100}}?)?{_IS}{_THEN}",
    rf"{_OPENS}(?:it )?turn(?:s|ed) out,? (?:that )?",
)
PROBLEM = _any(
    rf"{_OPENS}(?:[^.:]{{0,60}}[.—] )??the {_REAL}(?:problem|issue|bug|error|reason){_IS}{_THEN}",
    rf"{_OPENS}(?:problem|issue|bug|why it \w+): {_THEN}",
)
SYMPTOM = _any(r"(?:symptoms?|problem|bug|issue|error): ")
CURE = _any(
    rf"{_OPENS}(?:(?:the|my|a) )?(?:(?!not? )\w+ )?(?:fix|cure|solution|work-?around)(?: applied)?{_IS}{_THEN}(?:to )?",
    r"(?:i(?:'ve| have)? )?fixed(?: (?:it|this|that))?(?: in (?:commit )?`?[0-9a-f]{7,40}`?)?(?: by|:| [—-]) ",
)

CAUSE_HEADING = _any(r"(?:the )?(?:root )?causes?(?: analysis)?(?:$|:)")
PROBLEM_HEADING = _any(r"(?:the )?(?:context|problem|bug|issue|symptoms?|background)$")
CURE_HEADING = _any(r"(?:the )?(?:fix(?:es)?|solution|approach|work-?around)(?:$|:)")
# The title of a plan to mend something.
PLAN_TITLE = _any(r"(?:plan: )?(?:bug ?)?fix:? (?=[a-z`])(?=\S+ \S+ \S)")
FURTHER_TASK = _any(r" (?:&|and|\+) (?:add|improve|update|remove|refactor|clean)\b.*")
# The heading of a step in such a plan. The group is what is to be done, without a remark in brackets.
STEP = _any(
    r"(?:fix \d+(?::| —) )?((?:add|use|set|skip|remove|replace|move|wrap|batch|increase|raise|reduce|lower|limit|cap"
    r"|pass|handle|retry|make|switch|disable|enable|stop|split|defer|cache|close|pin|stream|route|guard) "
    r"(?!tests?\b)(?:\S+\(\)|[^(:])+?)(?: \(.*)?$"
)
AFTER_THE_STEPS = _any(r"(?:verification|testing|tests|files to \w+|optional|out of scope|alternatives?)\b")

FAILS = _any(
    r"\b(?:fail\w*|errors?|crash\w*|hangs?|hung|stall\w*|tim(?:es?|ed|ing) ?outs?|breaks?|breaking|broke\w*)\b",
    r"\b(?:reject\w*|panic\w*|leak\w*|oom|flaky|regression|throws?|freez\w+|stuck|deadlock\w*|segfault\w*)\b",
    r"\w(?:Error|Exception)\b",
)
# Weaker than `FAILS`: much that is said in these words is no trouble.
GOES_WRONG = _any(
    FAILS.pattern,
    r"\b(?:block(?:s|ed)|slow\w*|blank|empty|missing|wrong|drop(?:s|ped)|exceed\w*|twice|duplicate[ds]?|lost|late)\b",
    r"\b(?:cannot|never|nothing|not \w+(?:ing|ed|wn)|\w+n't|no \w+ (?:\w+ )?is)\b",
    r"\b(?:a|an|with|http|returns?|getting) [45]\d\d\b",
)
# A sentence that holds both a symptom and its cause.
FAILS_BECAUSE = _any(
    r"\b(?:fail\w*|crash\w*|broke\w*|hangs?|hung|tim\w+ out|happen\w*)\b.{0,60}\b(?:because|due to)\b",
    r"(?<!not )\bcaused by\b",
    r"(?:, so|\bcausing|\bwhich (?:caus|made|broke)\w*)\b.{0,80}\b(?:fail|crash|tim\w+ out|error|break)",
)
# In a reply to a report of trouble, these words explain it.
EXPLAINS_TROUBLE = _any(
    FAILS_BECAUSE.pattern,
    r"\b(?:root cause|culprit|smoking gun|(?:that|this|which) (?:explains|is why)|that's why)\b",
    r"\bthe (?:real|actual) \w+ is\b",
    r"\bwhat(?:'s| is| was) (?:\w+ )?(?:happening|going on|wrong)\b|\bthe fix(?: is| was|:)",
)
# A cause says what leads to what.
EXPLAINS = _any(
    r"\b(?:because|since|so|due to|caus(?:es|ed|ing)|but|means|without|instead of|until|before|even|which)\b",
    r"\bleav(?:es|ing)\b|→",
)

# What a person puts around a report of trouble.
REQUEST = _any(
    r"[\s.,;:—-]*\b(?:and |please |can you |could you )*(?:investigate|analy[sz]e|fix|look into|find out)\b.{0,60}$",
    r"^.*\.\. +(?=\w)",
    r"^(?:(?:so|also|but|and|now|ok(?:ay)?|currently)\W+)+",
)
ORDER = _any(r"(?:if|just|please|can|could|check|run|make|add|remove|update|use|let'?s|do(?:n'?t)?|we|what|how)\b")
ASKS_WHY = _any(r"why (?:do|does|did|is|are|was|were) (.*)\?")
DECLINES = _any(r"(?:no|nope|don'?t|do not|leave|not now|skip|ignore|wait)\b")
NOT_MENDED = _any(
    r"\bstill (?:\w+ ){0,2}(?:fail|brok|happen|crash|hang|get|see|the same|not|does|is ?n|slow|error|there)",
    r"\b(?:did ?n.?t|did not|does ?n.?t|does not) (?:work|help|fix)",
    r"\bsame (?:error|issue|problem|reason)|\brevert (?:it|that)",
)

# It points at something else in the conversation, or it is about the agent's own conduct.
LEANS = _any(
    r"^\(|^(?:not|now|why|the result|still|it|this|that|these|they|both|elsewhere|two|three|also|and|but|so)\b",
    r"\b(?:i(?!/)|my|me|you|your|above|below)\b",
    r"\b(?:issue|problem|fix|step|phase|finding|change|layer|round) #?\d",
    r"\b(?:\d|two|three|several) (?:\w+ )?(?:issues|causes)\b",
)
UNSURE = _any(
    r"\b(?:maybe|perhaps|might|may|probably|(?:un)?likely|possibl[ey]|seems?|appears?|could be|suspect|hypothes\w+)\b",
    r"\b(?:speculat\w+|i think|not sure|unclear|unknown cause|pre-existing|unrelated|option [a-d1-4])\b",
    r"\b(?:let me|i'll|i need|you'd|shall i)\b",
)

# A sentence that reports a change.
CHANGED = _any(
    r"(?:[^:.]{1,90}(?::| —) |`[^`]+` — )?(?:i(?:'ve| have)? )?(?:added|moved|changed|replaced|removed|switched"
    r"|wrapped|increased|raised|lowered|pinned|made|converted|reordered|updated|fixed|disabled|enabled|upgraded"
    r"|rewrote|restored|created|reduced|capped|limited|bumped|renamed|introduced)\b"
)
MENDS = _any(
    r"\b(?:the fix \w\w+s|(?:will|to) fix (?:all|this|it|both|that)|fixes (?:it|this|that|both))\b",
    r"(?<=[\w`] )now (?!is|has|pass|work)\w+s\b",
)
# It stands where a cure would, and is none.
NO_CURE = _any(
    r"(?:the (?:problem|issue|bug)|this|that|it|safe|correct|here|in|no)\b",
    r"(?:\w+\W){0,3}change\W*$",
    r"(?:added|updated|made) (?:(?:\w+ ){0,3}(?:tests?|comments?|docs?|logs?|logging)\b|`test)",
)
# It tells how a piece of code is, to explain a change that it does not name. Code stands as "X".
ONLY_DESCRIBES = re.compile(r"X (?:is|has|holds|contains|was)\b(?!.*\b(?:now|replaced|removed|moved|changed)\b)")
SAYS_FIXED = re.compile(r"(?:^|[.!] )\W*(?:I(?:'ve| have)? f|F)ixed\b", re.MULTILINE)
HANDED_IN = _any(r"\b(?:committed|pushed|merged|(?:created|opened) (?:a |the )?PR|PR (?:#\d+ )?(?:created|opened))\b")
NEXT_STEP = _any(r"(?:now|next|then|also|good|all|done)\b")
# It leads into things that may be so or might be done, of which at most one holds.
LISTS_POSSIBILITIES = _any(
    r"\b(?:two|three|four|a few|several|possible|\d) (?:\w+ )?"
    r"(?:options|approaches|ways to fix|outcomes|possibilities|hypotheses|theories|explanations|suspects)\b",
    r"^(?:option|hypothesis|theory) [a-d1-4]\b|^(?:options|possibilities|hypotheses|possible causes)\b",
)
# The agent finds that what it has tried so far was not enough.
SETBACK = _any(
    r"(?:wait|hmm+)\b|same (?:\w+ )?(?:failure|error)",
    r"still (?:\w+ ){0,2}(?:fail|flak|brok|hang|crash|the same|not)(?!.{0,30}\b(?:different|another)\b)",
    r".*\b(?:(?:issue|problem|error|failure) persists|(?:is|are|was)(?:n't| not) (?:enough|sufficient))\b",
)

WAS_WRONG = _any(
    r"\b(?:red herring|not the (?:\w+ )?(?:cause|bug|issue|problem|culprit)|(?:was|were|got (?:it|this|that)) wrong)\b",
    r"\b(?:turn(?:s|ed) out not|misdiagnos\w+|ruled out|can't be the)\b",
    r"\b(?:was|is) (?:an? |my )(?:mistake|over-?\w+)\b",
)
# The group is code that was taken out, or that was not enough.
UNDOES = _any(
    r"\b(?:revert(?:ed|ing)?|remov(?:e|ed|ing)|drop(?:ped|ping)?|no longer|stop(?:ped)?|even with|despite)"
    r" (?:[\w-]+ ){0,3}`([^`]+)`"
)
# A slip in the project's own code teaches nothing once it is mended.
SLIP = _any(
    r"\b(?:typo|misspel\w+|hard-?coded|forgot|unused|missing (?:an? )?(?:import|comma|bracket|await))\b",
    r"\b(?:lint(?:er|ing)?|formatted|copy-paste|leftover|uncommitted|merge conflict)\b",
    r"\b(?:syntax|compil(?:e|ation)|typecheck) errors?\b|\b(?:nil|null) (?:\w+ )?(?:pointers?|dereference)\b",
)
