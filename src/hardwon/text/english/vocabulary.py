"""What we know of English and of developers' tools, for telling a rewording from a contradiction."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(group.split()) for group in text.split(","))


# Words that one wording of a rule has and another lacks, with no change of meaning.
FILLER = _words("""
    a an the this that these those it its we our us you your i my me they their them there here s ll re ve d m
    be been being do does did have has had will would shall should must need needs needed ought
    always ever every each all any also just please really simply kindly still then so well now currently
    remember note reminder important rule convention policy ensure sure certain make makes going forward onward
    project repo repository codebase team and of which as get gets got want wants like let lets ok okay
    actually basically again already anymore longer time times ones thing things consistently required mandatory
""")

# A choice follows: "use pnpm", "we switched to pnpm".
CHOOSING = _words("""
    use uses used using prefer prefers preferred choose chose chosen pick picked adopt adopted adopts stick
    switched moved migrated standardised standardized decided settled
""")
# A value follows: "the timeout is 30s".
BEING = _words("is are was were equals equal defaults = set")
# A place follows, of which there is only one: "the config lives in app.yaml".
PLACING = _words("lives live located stored defined kept hosted declared")

NEGATING = _words("""
    not no never nor neither cannot without avoid avoids avoided avoiding none nobody nothing dont
    forbidden forbid forbids prohibited banned ban disallowed disallow discouraged
""")
PERMITTING = _words("can could may allowed allow allows permitted fine acceptable")
# Verbs that add nothing to the nouns around them.
LIGHT = _words("follow follows keep keeps kept stay stays go goes apply both")
# What follows is one of several: to support 3.11 is not to deny 3.12.
LISTING = _words("support supports supported accept accepts accepted include includes offers provides tested")

# What follows says where or when a statement holds.
SCOPING = _words("in inside within under on for when whenever while during if unless except only across at per")
# What follows plays a part that cannot be swapped with another.
ORDERING = _words("before after from to into onto than above below until since up down off out")
LINKING = _words("with by via through about")
BREAKING = _words("but however though although yet")
REASONING = _words("because otherwise")

# A number after one of these names a thing rather than measures it.
LABELLING = _words("""
    step issue ticket pr number no rule fact item entry claim phase stage shard worker module service table note
    chapter section migration rfc adr case error code status line round job queue
""")

NUMBERS = {
    spelling: group[0]
    for group in _groups("""
        0 zero, 1 one once, 2 two twice, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 12 twelve,
        15 fifteen, 20 twenty, 30 thirty, 60 sixty, 100 hundred
    """)
    for spelling in group
}

UNITS = {
    spelling: group[0]
    for group in _groups("""
        s sec secs second seconds, ms millisecond milliseconds, min mins minute minutes, h hr hrs hour hours,
        d day days, kb kib, mb mib megabytes, gb gib, % percent, chars char character characters columns
    """)
    for spelling in group
}

# The first of each group stands for the rest.
SYNONYMS = _groups("""
    run execute invoke ran, delete remove, database db, config configuration settings, directory folder dir,
    dependency deps package, documentation docs, environment env, production prod, maximum max, minimum min,
    edit modify change touch, write written wrote, create add, check verify,
    postgres postgresql pg, hand manually manual, directly direct straight, indent indentation, lint linter,
    error failure, build built, before prior, send sent
""")

# Of each group, a project or a setting has only one at a time.
ALTERNATIVES = _groups("""
    npm pnpm yarn bun, pip poetry uv pipenv pdm conda, maven gradle, webpack vite rollup parcel, jest vitest mocha,
    pytest unittest, cypress playwright selenium, flake8 pylint ruff, black yapf, eslint biome, mypy pyright,
    postgres mysql mariadb sqlite mongodb, react vue svelte angular, django flask fastapi, terraform pulumi,
    requests httpx aiohttp, axios fetch, moment dayjs luxon, tabs spaces, single double, utc local,
    camelcase snake_case pascalcase kebab-case, rebase squash, main master develop trunk, rest graphql grpc,
    json yaml toml xml, lf crlf, http https, esm commonjs, absolute relative, uppercase lowercase,
    enabled disabled, true false, synchronous asynchronous, sync async, public private, mutable immutable,
    ascending descending, inclusive exclusive, include exclude, accept reject, safe unsafe, before after,
    supported unsupported, up down, maximum minimum, hourly daily weekly monthly, singular plural, first last,
    monday tuesday wednesday thursday friday saturday sunday
""")

# Words of a text that reports nothing.
VAGUE = _words("""
    stuff something anything everything somehow somewhere various some several many much more lot bit very quite
    good bad nice great fine better best interesting useful careful properly correctly generally general
    maybe perhaps probably might seems seem think guess kind sort etc code work works working worked done
    fixed fix looked look looks made changes changed updated improved issues issue problem problems few today
    thanks thank hello way ways sometimes weird wrong right practices follow clean write keep mind what
""")

# One of these turns a rule into less than a rule.
HEDGING = _words("sometimes usually often rarely seldom hardly occasionally maybe perhaps probably might or")
