"""Model-labelled pairs of statements."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.knowledge.duplicate_or_conflict import is_concrete, relation
from hardwon.text.signatures import signatures


def pairs(text):
    return [tuple(side.strip() for side in line.split("|")) for line in text.strip().splitlines()]


REPEATS = pairs("""
    Always use pnpm instead of npm in this repo. | We use pnpm here, never npm.
    Use pnpm, not npm, for installing packages. | For installing packages, always use pnpm.
    Prefer pathlib over os.path. | Use pathlib rather than os.path
    Always run the linter before committing. | Before you commit, make sure you run the linter.
    Run the linter before every commit. | Remember to run the linter before committing!
    Never commit directly to main. | Don't commit straight to main.
    Never mock the database in tests. | In tests, the DB must not be mocked.
    The request timeout is 30 seconds. | Request timeout is 30s
    Do not edit generated files by hand. | Generated files must never be modified manually.
    Default exports are forbidden. | Never use default exports.
    Store all timestamps in UTC. | Always store timestamps in UTC, please.
    Always use pnpm instead of npm in this repo | Remember: we use pnpm here, not npm, to install packages
    Keep functions under 40 lines. | Functions should be under 40 lines.
    Uploads are retried three times. | Uploads are retried 3 times.
    Use `ruff` for linting. | We use ruff for linting in this project.
    Never use print for logging. | Don't log with print.
    Always store timestamps in UTC. | Timestamps must be stored in UTC.
    Never commit directly to main. | Do not commit straight to the main branch.
    Always run `make lint` before you commit. | From now on run make lint before committing.
    Always use pnpm in this project, never npm. | Remember, this project uses pnpm and not npm.
    Never log passwords. | No passwords in logs.
    From now on, write commit messages in English. | Commit messages must be written in English.
    The limit is 10,000 rows per export. | The limit is 10000 rows per export
    部署前必须运行全部测试 | 请部署前必须运行全部测试。
    Use tabs for indentation in Makefiles. | In Makefiles, use tabs for indenting.
    Don't forget to bump the schema version. | Always bump the schema version.
    API handlers must validate input with zod. | Always validate input with zod in API handlers.
""")

CONFLICTS = pairs("""
    Evaluation supports five agents | Evaluation supports two agents
    The importer accepts 3 formats: CSV, JSON and XML. | The importer accepts one format (CSV).
    The evaluation harness currently supports five agents. | The evaluation harness supports two agents, Ada and Bo.
    The timeout is 30s | The timeout is 60s
    The API request timeout is 30 seconds for uploads. | The API request timeout is 60 seconds for uploads.
    Always squash commits before merging. | Never squash commits before merging.
    Use npm | We moved to pnpm
    Use npm for installing packages. | We switched from npm to pnpm for installing packages.
    Use tabs, not spaces. | Use spaces, not tabs.
    Use tabs for indentation. | Use spaces for indentation.
    The cache is thread safe. | The cache is not thread safe.
    The dev server listens on port 8080. | The dev server listens on port 3000.
    Use Python 3.11 for the build image. | Use Python 3.12 for the build image.
    The default branch is main. | The default branch is develop.
    Feature flags are enabled in staging. | Feature flags are disabled in staging.
    The retry config lives in config/retry.yaml. | The retry config lives in settings/retry.toml.
    Use Redis for session storage. | Use Memcached for session storage.
    Run migrations before deploying. | Run migrations after deploying.
    Use single quotes because the formatter wants them. | Use double quotes because JSON does.
    Set MAX_WORKERS to 4 in production. | Set MAX_WORKERS to 16 in production.
    In billing.py, amounts are rounded to 2 decimals. | In billing.py, amounts are rounded to 4 decimals.
    Mock the payment gateway in tests. | Don't mock the payment gateway in tests.
    部署前要运行迁移 | 部署前不要运行迁移
    Use lodash, not ramda. | Never use lodash.
    The timeout is 30s. It matches the load balancer. | The timeout is 60s. Large uploads need it.
    Uploads go to the bucket. The limit is 5 MB. | Uploads go to the bucket. The limit is 10 MB.
    Force pushes are allowed on feature branches. | Force pushes are forbidden on feature branches.
    The request timeout is 30 seconds. | Requests time out after 60 seconds.
    Backups run daily. | Backups run weekly.
    Lines are at most 100 characters. | Lines are at most 120 chars.
    The job retries failed uploads 3 times. | The job retries failed uploads five times.
    We use PostgreSQL as the primary database. | We use MySQL as the primary database.
""")

DISTINCT = pairs("""
    Evaluation supports five agents (on Linux) | Evaluation supports two agents (on Windows)
    Evaluation supports five agents | Evaluation supports two models
    The encoder supports 8 bit colour | The encoder supports 10 bit colour
    use pnpm | docs/ uses yarn
    Use pnpm for installing packages in this repo. | The docs/ folder uses yarn for installing packages.
    Use pnpm. | Use yarn in the docs site.
    The timeout is 30s in staging. | The timeout is 60s in production.
    The read timeout is 30s. | The write timeout is 60s.
    The timeout is 30s. | The upload timeout is 300s.
    In orders.py the retry limit is 3. | In users.py the retry limit is 5.
    getUser caches its result for the request. | getUsers caches its result for the request.
    Run the tests before pushing. | Run the integration tests before pushing.
    The gateway calls the ledger. | The ledger calls the gateway.
    Copy rows from staging to production. | Copy rows from production to staging.
    Run migrations before seeding. | Run seeding before migrations.
    Never commit to main. | Never commit to release branches.
    Service A calls service B. | Service B calls service A.
    Run `make check` before you commit. | Run make verify before you commit.
    Never use npm. | Never use yarn.
    We use Docker. | We use Sentry.
    The parser is slow. | The parser is recursive.
    Step 1 uploads the bundle to the CDN. | Step 2 uploads the bundle to the CDN.
    Shard 12 is stored on the cold tier. | Shard 13 is stored on the cold tier.
    Issue #41 is caused by clock skew. | Issue #42 is caused by clock skew.
    Mock the network in unit tests. | Never mock the network in contract tests.
    Use ruff for linting. | Use mypy for type checking.
    Use pnpm. | Never use npm.
    The main branch is protected. | The develop branch is protected.
    Use tabs in Makefiles. | Use spaces in Python files.
    Pass --force to the deploy script. | Pass --dry-run to the deploy script.
    Use pnpm. | Use pnpm because the workspace protocol needs it.
    Deploys are done on Monday. | Deploys are done on Thursday.
    Assert that count > limit. | Assert that count < limit.
    Rebase feature branches onto the trunk. | Sometimes rebase feature branches onto the trunk.
    Retry 3 times and wait 5 seconds. | Retry 5 times and wait 3 seconds.
    Error 404 means that the tenant is unknown. | Error 410 means that the tenant is unknown.
    The service supports CSV export. | The service supports PDF export.
    Admins can delete invoices. | Only admins can delete invoices.
    Validate all input at the edge. | Validate all output at the edge.
    用户服务使用缓存 | 订单服务使用缓存
    Never run the seed script. | Never run the seed script in production.
    The importer is written in Go. | The exporter is written in Rust.
    Scale the workers up at night. | Scale the workers down at night.
    We support Python 3.11. | We support Python 3.12.
    The API accepts JSON. | The API accepts XML.
    Retries use exponential backoff. | Retries use exponential backoff with jitter.
    Invoices can be deleted by admins. | Invoices must be deleted by admins.
    The export includes drafts and archived posts. | The export includes archived posts.
    The timeout is 30s. This applies to staging. | The timeout is 60s. This applies to production.
    I was digging into `a_test.py` today. | I was digging into `b_test.py` today.
    Turn the profiler on. | Turn the profiler off.
    The v1 API is served by the monolith. | The v2 API is served by the monolith.
""")


@pytest.mark.parametrize(("expected", "cases"), [("repeat", REPEATS), ("conflict", CONFLICTS), ("distinct", DISTINCT)])
def test_pairs_are_told_apart_in_either_order(expected, cases):
    wrong = [(a, b, relation(a, b)) for a, b in cases if {relation(a, b), relation(b, a)} != {expected}]
    assert wrong == []


def test_related_statements_share_a_key_so_that_they_meet():
    assert [(a, b) for a, b in REPEATS + CONFLICTS if not set(signatures(a)) & set(signatures(b))] == []


SENTENCES = st.sampled_from([side for pair in REPEATS + CONFLICTS + DISTINCT for side in pair])


@given(SENTENCES, st.integers(0, 999), st.integers(1000, 9999), st.sampled_from(["{}", "file_{}.py", "{}ms"]))
def test_a_different_number_or_identifier_is_never_a_duplicate(sentence, one, other, shape):
    assert relation(f"{sentence} {shape.format(one)}", f"{sentence} {shape.format(other)}") in ("conflict", "distinct")


@given(SENTENCES)
def test_a_negation_is_never_a_duplicate(sentence):
    assert relation(sentence, f"Never {sentence}") in ("conflict", "distinct")


@given(st.text(), st.text())
def test_any_text_can_be_compared(one, other):
    assert relation(one, one) == "same"
    assert (relation(one, other) == "repeat") == (relation(other, one) == "repeat")
    assert set(signatures(one))


def test_long_texts_that_differ_only_at_the_end_are_not_merged():
    start = "The importer reads each row and checks it against the schema. " * 60
    assert relation(start + "It keeps bad rows.", start + "It drops bad rows.") == "distinct"


@pytest.mark.parametrize(
    "text",
    [
        "Fixed some stuff and made various changes today",
        "Always write good code and follow best practices",
        "Why does the importer drop rows?",
    ],
)
def test_vague_text_is_not_concrete(text):
    assert not is_concrete(text)
    assert is_concrete("Invoices are rounded per line, not per total.")
