"""How a person corrects an agent, and how an agent chooses between ways. The patterns are for lower-case text."""

import re

# Words before the point: "ok, but ...".
_OPENS = r"(?:(?:ok(?:ay)?|but|and|also|oh|hm+|wait|actually|please|hey|sorry|no+|nope)\b\W+){0,3}"

# A sentence that can only be a correction, whatever came before it.
CORRECTS = re.compile(
    rf"{_OPENS}(?:(?:that|this|it)(?:'?s| is| was) (?:\w+ )?(?:wrong|incorrect|not (?:right|correct|how|what (?:i|we)))"
    r"|wrong\W|(?:we|you) (?:got|did) (?:it|this|that) wrong|why (?:did|would) you(?! (?:not )?(?:say|think|mean))"
    r"|you (?:should(?:n'?t| not)? have|(?:were|are)(?:n'?t| not)? supposed to|broke|ignored|used the wrong)"
    r"|i thought (?:we|you) (?:had|agreed|decided|said|were)\b"
    r"|you(?:'re| are) (?:\w+ )?wrong|i (?:didn'?t|did not|never) (?:ask|say|tell|want))"
)
# The person says that they have said it before.
REPEATS = re.compile(
    r"\bi(?:'ve| have| had)? (?:already |explicitly |just )?(?:told|asked) you\b"
    r"|\b(?:as|like) i (?:\w+ )?(?:said|told)\b"
    r"|\bi(?:'ve| have)? (?:already|explicitly) (?:said|mentioned)\b|\bhow (?:many times|often) (?:do|have|must) i\b"
    r"|\bfor the (?:second|third|last|\w+th) time\b|\byou keep \w+ing\b|^(?:but )?again[:,]"
    r"|\byou(?:'re| are|'ve| have)? (?:\w+ed|\w+ing|did|forgot|ran|wrote|put|left|made) .{0,80}\bagain\W*$"
)
# A sentence that rejects what the agent did. That teaches something only if a better way or a reason comes with it.
REJECTS = re.compile(
    rf"{_OPENS}(?:(?:no+|nope)[,.!:—-]|no (?!need|problem|worries|idea|rush)\w+|stop\b|not (?:like )?(?:that|this)\b"
    r"|i (?:meant|don'?t (?:like|want))\b"
    r"|(?:don'?t|do not|never|we don'?t|we do not)(?! (?:mind|worry|know|need|have|care|think|understand|see))\b)"
)
TEACHES = re.compile(
    r"\b(?:instead|rather than|always|never|because|otherwise|should(?:n'?t)?|must|ha(?:s|ve) to|needs? to|directly"
    r"|we (?:use|do|don'?t|keep|only|are|will)|belongs?|go(?:es)? in)\b"
    r"|[,.;—] +(?:just |please )?(?:use|put|run|call|keep)\b"
)
# It is meant for more than the task in hand.
FOR_GOOD = re.compile(
    r"\b(?:keep in mind|going forward|from now on|next time|in (?:the )?future,|for future reference|as a rule)"
    r"|(?:^|[.,;] +)(?:you (?:can|should|need to|have to) actually|remember(?: that|:|,)|always \w)"
)
BLAMES = re.compile(r"\b(?:your?|again|forgot|did ?n'?t (?:i|we)|stop)\b")
FOR_NOW = re.compile(r"\b(?:yet|for now|right now|this time|never ?mind)\b")

PLAN_HEADING = re.compile(r"^#{1,3} (?:\w+ )?plan\b", re.MULTILINE)
# In a plan: a heading for decisions, or one way preferred to another for a reason.
DECIDES = re.compile(
    r"^(?:#{1,4} |\*\*)(?:\w+ ){0,2}(?:decisions?|trade-?offs?|alternatives|rationale|why)\b"
    r"|\b(?:we|i) (?:chose|decided|rejected|ruled out)\b"
    r"|\b(?:instead of|rather than|instead,)[^\n]{1,200}"
    r"\b(?:because|since|to avoid|so that|this (?:way|avoids|means))\b",
    re.MULTILINE,
)
# In talk: the agent lays out several ways, and recommends one.
OFFERS_WAYS = re.compile(
    r"\b(?:option [b2]|(?:two|three|four|a few|several|\d) (?:\w+ )?(?:options|approaches|ways|choices)|trade-?offs?"
    r"|alternatives?)\b"
)
RECOMMENDS = re.compile(
    r"\b(?:recommend\w*|i(?:'d| would)? (?:go with|lean|pick|prefer|suggest|vote)|my (?:take|pick))\b"
)
