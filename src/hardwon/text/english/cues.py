"""The forms of sentence that state a standing rule or a settled decision, each with an example.

Words such as "always" and "must" are mostly not rules, so each cue is a whole form of sentence.
"""

from dataclasses import dataclass

from hardwon.model import EntryType


@dataclass(frozen=True)
class Cue:
    form: str
    entry_type: EntryType
    confidence: float
    example: str


_HERE = r"(?:in|for|across|throughout) (?:this|our|the whole) (?:repo(?:sitory)?|project|code ?base|team|monorepo)"
_NOT = r"(?:don't|do not|never)"
_ORDER = r"(?:use|run|put|keep|write|name|prefer|avoid|call|import|add|store)"
# After "always" or "we never", these begin a report of what happens or happened rather than a rule.
_REPORTS = (
    r"(?:\w+(?:[^e]ed|[^su]s)|\w{3,}ing|been|seen|had|heard|thought|got|saw|knew|did|made|took|went|ran|wrote|found"
    r"|get|see|receive|hit|end up|seem|the|an?|happy|glad|good|nice|true|false|null|empty)\b"
)
_CODE = r"(?:`|\w[._/]\w|(?-i:[a-z][A-Z]))"

PERSON_CUES = (
    Cue(
        r"(?:(?:you|we) (?:should|must|need to|have to) )?(?:always|never(?! mind)|don't ever|do not ever) "
        rf"(?!{_REPORTS})\w+ ",
        "convention",
        0.7,
        "Never edit the generated client by hand.",
    ),
    Cue(
        r"(?!.*\bso (?:that )?(?:we|i|it)\b.*forward).*\b"
        r"(?:from (?:now|here) on|(?:going|moving) forward(?! with)|as a (?:general )?rule|for future reference[,:]"
        r"|in (?:the )?future,? (?:please|always|never|don't|do not|use|ask|make sure)|no exceptions\W*$)",
        "convention",
        0.7,
        "From now on, put migrations in their own commit.",
    ),
    Cue(
        r"(?:remember(?: that|:|,)(?! (?:you|i|we) (?:still|need|have|said|were|was)\b| \w+ (?:we|you|i) )"
        r"|(?:(?:our|the|team|house|standing|project) )*(?:rule|convention|policy)(?: here)?"
        r"(?::| is(?: that| to|:)) )",
        "convention",
        0.7,
        "Our convention is to name tests for the behaviour.",
    ),
    Cue(
        rf"(?:{_HERE},? )?we "
        rf"(?:(?:always|never|only ever)(?! {_REPORTS})|{_NOT} (?:use|allow|commit|mock|support)|only use|prefer) ",
        "convention",
        0.7,
        "We never mock the database in tests.",
    ),
    Cue(
        # A few words may give the circumstances first.
        r"(?:(?:we(?:'re| are)|while|as long as|until|since) [^,]{2,60}?,? )?"
        rf"we (?:must not|mustn't|only(?! {_REPORTS}| need| have| want| care)) \w+ \S",
        "convention",
        0.6,
        "While the API is in preview, we only ship minor versions.",
    ),
    Cue(
        rf"(?!.*\bwe (?:have (?!to)|are |were |need an? |{_REPORTS}))"
        rf"(?:{_HERE},? (?:we|always|{_NOT}|{_ORDER}|all|every)\b|(?:we|{_NOT}|use|prefer) .*\b{_HERE}\b)",
        "convention",
        0.7,
        "In this repo we write dates as UTC.",
    ),
    Cue(
        r"(?!i\b).{3,80}\b(?:must|should) (?:always|never) \w+|(?!i\b).{3,80}\bmust not \w+.*\b(?:ever|because)\b",
        "convention",
        0.6,
        "Prices must never be stored as floats.",
    ),
    Cue(
        r"(?:all|every) (?!of |the |this |that |i |you )(?:\S+ ){1,4}(?:must|ha(?:ve|s) to) \w+",
        "convention",
        0.6,
        "All API responses must be camelCase.",
    ),
    Cue(
        r"(?:whenever|every time|any ?time) (?:you|we) [^,]{3,100}, (?!it|the|i |we |you |there|an? )\w+"
        rf"|(?:when|before|after|if) [^,]{{3,100}}, (?:please )?(?:always|never) (?!{_REPORTS})\w+",
        "convention",
        0.6,
        "Whenever you touch the schema, regenerate the client.",
    ),
    Cue(
        r"(?!i |you )(?:\S+ ){1,4}(?:go(?:es)?|belongs?) (?:in|into|under) .{2,80}, (?:not|never) \S"
        rf"|(?:stop \w+ing|{_NOT}) .{{2,100}}[,;—] ?"
        rf"(?:we (?:use|{_NOT}|always|standardi[sz]ed)|always|use .* instead)\b",
        "convention",
        0.6,
        "Config goes in settings.toml, never in the environment.",
    ),
    Cue(
        r"(?:we|this (?:repo|project|codebase)) uses? .{2,80}(?:\bnot|\bnever|instead of|rather than|\bhere\b)"
        rf"|{_NOT} use .{{2,80}}[,;:—-] ?(?:we |always |just )?use ",
        "convention",
        0.6,
        "We use pnpm, not npm.",
    ),
    Cue(
        # Without a name from the code, "use the short one here" is about the work in hand.
        rf"(?!.*\b(?:here|there|one)\b)(?:(?=.*{_CODE})|(?!\w+ (?:the|an?) |.* for (?:the|this|that) ))"
        r"(?:only )?(?:use|prefer) .{2,80}(?:, not|, never| instead of| rather than) \S",
        "convention",
        0.5,
        "Use the logger from app.logging instead of print.",
    ),
    Cue(
        r"(?:we(?:'ve| have)?|the team(?: has)?) (?:decided|agreed|settled on|standardi[sz]ed on) (?!nothing)"
        r"|i(?:'ve| have)? (?:settled on|decided (?:on|that|against|to (?:use|keep|drop|stick|switch|go with))) "
        r"|(?:we|i) (?:chose|picked|went with) .{2,100}\b(?:over|because|instead of|rather than) "
        r"|(?:final )?decision: |decided: |we(?:'ve| have)? (?:moved|switched|migrated) (?:from .{2,60} )?(?:over )?to "
        r"(?!the (?:next|other|second)|another)"
        r"|(?:let's|we'll|we will|we're) (?:go|going|stick|sticking|stay|staying) with .{2,100}\b(?:because|since) ",
        "decision",
        0.7,
        "We decided to keep sessions in Redis because restarts lost them.",
    ),
)
_PROJECTS = r"(?:projects?|repos?|repositor(?:y|ies)|code ?bases?)"
_NOT_JUST_THIS = rf"not (?:just|only) (?:in |for )?(?:this|the current) {_PROJECTS}"
# Not "every project in this monorepo" or "all our repos", which are the team's business. Nor a bare "everywhere",
# which mostly means everywhere in this code.
EVERY_PROJECT = (
    rf"\b(?:(?:in|for|on|across) (?:every|all|any|each)(?: single| one)?(?: of)?(?: my)? {_PROJECTS}"
    rf"|across (?:my )?(?:projects|repos|repositories)"
    rf"|(?:everywhere|anywhere|in general)\W{{1,3}}(?:and )?{_NOT_JUST_THIS}"
    rf"|{_NOT_JUST_THIS}\W{{1,3}}(?:but )?(?:everywhere|anywhere)|(?:wherever|everywhere) i (?:work|code)"
    rf"|(?:whatever|whichever|no matter|regardless of)(?: the| what| which)? {_PROJECTS})\b"
    r"(?!['/-]|\.\w| (?:in|under|inside|within|of (?!mine)|here|below|above|listed|with|that (?!i |we |you )|which)"
    r"| (?:files?|folders?|director|pages?|settings?|lists?|members?|cards?|types?|names?))"
)
_WISH = r"(?:i(?:'d| would| don't| do not)? (?:want|like|prefer|expect|hate|use)|use|keep|avoid)"
_STANDING = rf"(?:always|never|{_NOT}|i prefer|from now on|going forward)"
# These give the reach of a rule only when they open its sentence: not so in "install it globally".
_FOR_MYSELF = r"(?:globally|(?:as a |my )personal (?:rule|preference))"
# Every personal rule holds this.
BEYOND_THIS_PROJECT = rf"{EVERY_PROJECT}|\b{_FOR_MYSELF}"

PERSONAL_CUES = (
    Cue(
        rf"(?:(?:from now on|going forward|remember(?: that)?)[,:]? )?{EVERY_PROJECT}.*\b(?:{_WISH}|{_STANDING}) \S+",
        "convention",
        0.7,
        "In every project, I want commit subjects in the imperative mood.",
    ),
    Cue(
        rf"(?:(?:i|you should|i want you to) )?{_STANDING},? (?!{_REPORTS}).*{EVERY_PROJECT}",
        "convention",
        0.7,
        "Never add emoji to a commit message, in any of my repos.",
    ),
    Cue(
        # With the projects named last, "I want you to…" is more often a task.
        rf"(?=.*\b(?:my {_PROJECTS}|{_PROJECTS} (?:of mine|i work)))i (?:want|like|expect|use) (?!you to|to )"
        rf".*{EVERY_PROJECT}",
        "convention",
        0.6,
        "I want type hints on public functions in all my projects.",
    ),
    Cue(
        rf"{_FOR_MYSELF}(?:\W{{1,3}}{_NOT_JUST_THIS})?\W{{1,3}}"
        rf"(?:(?:(?:i|please|you should|i want you to) )?(?:always|never) (?!{_REPORTS})|i prefer )\S+",
        "convention",
        0.6,
        "Globally, I always want a blank line after the imports.",
    ),
)

# How an agent speaks of a rule that it has been given, and of what it means to do.
STANDING_PROMISE = (
    r"\b(?:from (?:now|here) on|(?:going|moving) forward|in (?:the )?future|i(?:'ll| will)? (?:always|never|remember)"
    rf"|you (?:always |never )?(?:want|prefer|like)|(?:your|personal|global) (?:\w+ )?(?:preference|rule))"
    rf"|{EVERY_PROJECT}"
)
INTENTION = r"\bi(?:'ll| will| won't| shall)\b|\b(?:noted|as you asked|as requested)\b"
# The words round a personal rule, or round an agent's assent to one, which say nothing of its subject.
RULE_FRAME = """
    every single one project repo repository codebase everywhere anywhere wherever whatever whichever globally general
    across matter regardless current work personal rule preference always never going forward remember please want like
    prefer expect hate use keep avoid understood got noted ok okay sure yes
"""

AGENT_DECISION = Cue(
    r"(?:settled|decided|agreed|decision|(?:final|revised|amended|updated|new) (?:decision|rule|policy)[^:]{0,80}): ",
    "decision",
    0.5,
    "Settled: invoices round half up, once, on the total and never per line.",
)
