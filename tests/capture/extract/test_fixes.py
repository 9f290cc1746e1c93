import pytest

from tests.support.claude_sessions import REJECTED, ClaudeSession, learnt, synced

ERROR = "Traceback (most recent call last):\n  File \"app.py\", line 1\nModuleNotFoundError: No module named 'yaml'"


@pytest.fixture
def failed(box):
    return ClaudeSession(box).user("Start the app.").fails("python app.py", ERROR)


def test_a_command_that_mends_a_failure_is_its_fix(box, failed):
    failed.passes("cat app.py").passes("pip install pyyaml").passes(f"cd '{box.repo}' && python app.py 2>&1 | tail -5")
    [fix] = learnt(box)
    assert (fix.origin, fix.entry_type, fix.claim_class) == ("fix", "bug", "evidence")
    assert fix.failure == "python app.py\nModuleNotFoundError: No module named 'yaml'"
    assert fix.content.endswith("It passed after running `pip install pyyaml`.")


def test_an_edit_that_mends_a_failure_is_its_fix(box, failed):
    failed.edit("app.py", "import os\nimport yaml\n", "import os\nimport json\n").passes("python app.py")
    assert learnt(box)[0].content.endswith("after changing `import yaml` to `import json` in app.py.")


@pytest.mark.parametrize(
    "variant", ["uv run python app.py", "PYTHONPATH=lib python app.py", "(. .venv/bin/activate && python app.py)"]
)
def test_another_way_to_run_it_is_a_fix(box, failed, variant):
    failed.passes(variant)
    assert f"It passed as `{variant.strip('()')}`" in learnt(box)[0].content


def test_a_fix_is_followed_across_turns_and_readings(box, failed):
    synced(box)
    failed.user("Install it, then.").call("Bash", command="pip install pyyaml")
    synced(box)
    failed.result("Installed").passes("python app.py")
    assert "pip install pyyaml" in learnt(box)[0].content


def test_what_did_not_help_is_left_out(box, failed):
    failed.passes("pip install yamllint").fails("python app.py", ERROR).passes("pip install pyyaml")
    failed.passes("python app.py")
    assert "yamllint" not in learnt(box)[0].content


@pytest.mark.parametrize(
    "then",
    [
        lambda session: session.passes("pip install pyyaml"),
        lambda session: session.passes("python app.py"),
        lambda session: session.passes("python app.py --help"),
        lambda session: session.passes("make deps").passes("python app.py | tail", ERROR),
        lambda session: session.edit("a").edit("b").edit("c").edit("d").passes("python app.py"),
        lambda session: session.edit("a").call("Bash", command="python app.py").result(REJECTED, error=True),
    ],
    ids=["never passed", "flaky", "not the same job", "hidden by a pipe", "too many steps", "rejected"],
)
def test_no_fix_is_claimed_without_proof(box, failed, then):
    then(failed)
    assert learnt(box) == []


def test_the_agents_own_slip_and_an_empty_search_teach_nothing(box):
    session = ClaudeSession(box).user("Add a total.").edit("cart.py")
    session.fails("pytest", "NameError: name 'totl' is not defined").edit("cart.py").passes("pytest")
    session.fails("grep -r total docs", "no match").passes("make docs").passes("grep -r total docs")
    assert learnt(box) == []


def test_two_errors_in_a_row_each_get_their_own_fix(box, failed):
    failed.passes("pip install pyyaml").fails("python app.py", "KeyError: 'PORT'").passes("cp env.example .env")
    failed.passes("python app.py")
    assert [fix.content.partition("after ")[2] for fix in learnt(box)] == [
        "running `pip install pyyaml`.",
        "running `cp env.example .env`.",
    ]


@pytest.mark.parametrize(
    "then",
    [
        lambda session: session.passes("SKIP=yaml python app.py"),
        lambda session: session.passes("python app.py --no-check"),
        lambda session: session.passes("git config core.hooksPath /dev/null").passes("python app.py"),
        lambda session: session.edit("app.py", "import yaml", "import yaml  # noqa").passes("python app.py"),
        lambda session: session.edit("tests/test_a.py", "assert yaml", "# assert yaml").passes("python app.py"),
        lambda session: session.passes("rm tests/test_yaml.py").passes("python app.py"),
    ],
    ids=["variable", "flag", "step", "edit", "commented out", "test deleted"],
)
def test_getting_round_a_check_is_no_fix(box, failed, then):
    then(failed)
    assert learnt(box) == []


@pytest.mark.parametrize(
    ("command", "then"),
    [
        ("mvn verify", ["mvn verify -Dmaven.test.failure.ignore=true"]),
        ("cargo build", ["RUSTFLAGS=--cap-lints=allow cargo build"]),
        ("cargo test", ["git mv tests/tax_rounding.rs tests/tax_rounding.rs.bak", "cargo test"]),
        ("cargo test", ["mv tests/tax_rounding.rs /tmp && cargo test"]),
        ("npm ci --no-audit", ["npm ci --no-audit --legacy-peer-deps"]),
    ],
)
def test_what_was_added_to_a_command_is_judged_whichever_tool_it_is(box, command, then):
    session = ClaudeSession(box).user("Build it.").fails(command, ERROR)
    for step in then:
        session.passes(step)
    assert learnt(box) == []


def test_a_shortcut_that_the_failing_command_took_too_spoils_no_fix(box):
    session = ClaudeSession(box).user("Build it.").fails("mvn verify -DskipTests", ERROR)
    session.passes("JAVA_HOME=/opt/jdk21 mvn verify -DskipTests")
    assert "JAVA_HOME" in learnt(box)[0].content


def test_a_warning_and_a_bare_verdict_identify_no_failure(box):
    output = "[Parser] Warning: Could not parse the reply\nhusky - pre-commit script failed (code 1)"
    ClaudeSession(box).user("Commit.").fails("make ci", output).passes("npm install").passes("make ci")
    assert learnt(box) == []


def test_a_line_that_the_passing_run_prints_too_is_not_the_error(box):
    always = "Could not load the optional plugin fancy-output"
    session = ClaudeSession(box).user("Build.").fails("make", f"{always}\nlibfoo is too old")
    session.passes("apt install libfoo2").passes("make", f"{always}\nBuilt.")
    assert [fix.failure for fix in learnt(box)] == ["make\nlibfoo is too old"]
