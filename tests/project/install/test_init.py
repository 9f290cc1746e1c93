import json
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from hardwon.agents import launch
from hardwon.agents.setup import jsonc
from hardwon.agents.table import AGENTS
from hardwon.errors import BadInput
from hardwon.project.install import init as install_init
from tests.support.other_agents import names_in
from tests.support.sandbox import Sandbox

EVERY = list(AGENTS)
SETTINGS = ".claude/settings.local.json"
SKILL = ".claude/skills/kb-add/SKILL.md"
FOREIGN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}
THEIRS = {
    SETTINGS: json.dumps(
        {"hooks": {"Stop": [], "PostToolUse": [FOREIGN_HOOK]}, "enabledMcpjsonServers": ["db"], "é": 1.50}, indent=4
    ),
    ".mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "db"}\r\n\t}\r\n}\r\n',
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.db]\ncommand = "db"\n# the end',
    ".gemini/settings.json": '{\n  // mine\n  "ui": {"theme": "dark"} /* why */\n}\n',
    "opencode.jsonc": '{\n  "mcp": {}, // none yet\n}\n',
    ".vscode/mcp.json": '{"servers": {"db": {"url": "http://db"}}, "inputs": []}',
    ".cursor/mcp.json": "",
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./notify.sh"}]}}\n',
    ".devin/hooks.v1.json": json.dumps({"PostToolUse": [FOREIGN_HOOK], "Stop": []}, indent=2),
    ".devin/mcp_config.json": '{"mcpServers": {}}',
}


def init(box, *agents, where=None, **options):
    return install_init.set_up(where or box.repo, box.env, agents or ["claude-code"], **options)


def uninstall(box):
    return install_init.remove(box.repo, box.env)


def everything(box):
    """All files and folders but hardwon's data and git's own records."""
    paths = [path for path in box.root.rglob("*") if not path.is_relative_to(box.data)]
    kept = [path for path in paths if ".git" not in path.parts or path.parent.name in ("info", "hooks")]
    return {path: path.is_file() and path.read_bytes() for path in kept}


def text_of(box, name):
    return (box.repo / name).read_text(encoding="utf-8-sig")


def hook_command(box, event="UserPromptSubmit"):
    return json.loads(text_of(box, SETTINGS))["hooks"][event][-1]["hooks"][0]["command"]


def test_every_agent_gets_the_server_and_git_sees_nothing(box):
    assert init(box, *EVERY).problems == ()
    program = str(Path(sys.executable).with_name("hardwon"))
    entries = [
        json.loads(path.read_text())[table]["hardwon"]
        for path, table in (
            (box.repo / ".mcp.json", "mcpServers"),
            (box.repo / ".gemini/settings.json", "mcpServers"),
            (box.repo / ".cursor/mcp.json", "mcpServers"),
            (box.repo / ".devin/mcp_config.json", "mcpServers"),
            (box.repo / ".vscode/mcp.json", "servers"),
            (box.home / ".copilot/mcp-config.json", "mcpServers"),
            (box.home / ".codeium/windsurf/mcp_config.json", "mcpServers"),
        )
    ]
    for entry in [*entries, tomllib.loads(text_of(box, ".codex/config.toml"))["mcp_servers"]["hardwon"]]:
        assert (entry["command"], entry["args"], entry["env"]) == (program, ["mcp"], {"HARDWON_HOME": str(box.data)})
    assert json.loads(text_of(box, "opencode.json"))["mcp"]["hardwon"]["command"] == [program, "mcp"]
    assert json.loads(text_of(box, ".gemini/settings.json"))["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 5000
    assert box.git("status", "--porcelain") == ""


@pytest.mark.parametrize("theirs", [{}, THEIRS], ids=["no files", "their files"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_second_init_changes_nothing_and_uninstall_gives_back_every_byte(box, theirs, committed):
    for name, text in theirs.items():
        box.write(name, text)
    if committed:
        box.commit()
    before = everything(box)
    assert init(box, *EVERY).problems == ()
    once = everything(box)
    assert all(b"hardwon" in once[box.repo / name] for name in theirs)
    assert init(box, *EVERY).files == () and everything(box) == once
    assert uninstall(box).problems == ()
    assert everything(box) == before


def test_each_agents_hooks_are_in_the_layout_that_it_reads(box):
    init(box, *EVERY)
    shared, cursor, devin = (
        json.loads(text_of(box, name))
        for name in (".github/hooks/hardwon.json", ".cursor/hooks.json", ".devin/hooks.v1.json")
    )
    assert (shared["version"], cursor["version"]) == (1, 1)
    assert (
        set(shared["hooks"]) == set(devin) == {"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"}
    )
    handlers = (shared["hooks"]["Stop"], cursor["hooks"]["beforeSubmitPrompt"], devin["Stop"][0]["hooks"])
    for (handler,), agent in zip(handlers, ("copilot", "cursor", "devin"), strict=True):
        assert f"hook.py {agent} " in handler["command"] and handler["timeout"] == 5


@pytest.mark.parametrize("theirs", ["{}", '{"version": 1}', '{"version": 1, "hooks": {}}', '{"hooks": {}}'])
def test_a_files_version_goes_only_if_we_added_it(box, theirs):
    box.write(".cursor/hooks.json", theirs)
    init(box, "cursor")
    uninstall(box)
    assert text_of(box, ".cursor/hooks.json") == theirs


@pytest.mark.parametrize(("agent", "title"), [("copilot", "Copilot CLI"), ("vscode", "VS Code")])
def test_a_file_that_two_agents_read_does_not_make_the_other_count_as_set_up(box, agent, title):
    init(box, agent)
    assert [one.name for one in install_init.agent_health(box.open()) if one.set_up] == [agent]
    assert uninstall(box).agents == (title,)


@pytest.mark.parametrize("agents", [["copilot"], ["opencode"], ["copilot", "opencode", "codex"]], ids=" ".join)
def test_agents_that_read_one_folder_of_skills_get_them_there_once(box, agents):
    before = everything(box)
    written = [change.file for change in init(box, *agents).files if change.file.endswith("kb-add/SKILL.md")]
    assert written == [".agents/skills/kb-add/SKILL.md"]
    assert {one.name for one in install_init.agent_health(box.open()) if one.set_up} == set(agents)
    assert len(uninstall(box).agents) == len(agents) and everything(box) == before


def test_a_file_in_the_home_counts_only_for_the_clones_that_it_was_written_for(box):
    box.git("init", "-q", str(other := box.root / "other"))
    init(box, "copilot", where=other)
    init(box)
    assert [one.name for one in install_init.agent_health(box.open()) if one.set_up] == ["claude-code"]


def test_windsurf_brings_devin_with_it_but_not_the_other_way(box):
    assert init(box, "devin").agents == ("Devin",) and not (box.home / ".codeium").exists()
    assert init(box, "windsurf").agents == ("Devin", "Windsurf")


def test_codex_is_told_to_pass_on_every_variable_that_moves_something_of_ours(box):
    box.write(".codex/config.toml", '[mcp_servers.hardwon]\ncommand = "hardwon"\nargs = ["mcp"]\nenv_vars = ["MINE"]\n')
    init(box, "codex")
    passed = tomllib.loads(text_of(box, ".codex/config.toml"))["mcp_servers"]["hardwon"]["env_vars"]
    finders = "".join(path.read_text() for path in Path(launch.__file__).parent.glob("*/transcripts.py"))
    assert {"MINE", "HF_HOME", *re.findall(r'env\.get\("(\w+)"', finders)} <= set(passed)


def test_opencodes_plugin_follows_the_installation_until_a_person_edits_it(box):
    plugin = ".opencode/plugins/hardwon.js"
    init(box, "opencode")
    assert str(box.data) in text_of(box, plugin)
    box.git("add", "-f", plugin)
    init(box, "opencode")
    assert 'COMMANDS = [["hardwon-hook", "opencode"]]' in text_of(box, plugin)
    box.git("rm", "-qf", "--cached", plugin)
    box.write(plugin, mine := text_of(box, plugin).replace("5000", "9000"))
    assert any(plugin in note for note in init(box, "opencode").notes)
    uninstall(box)
    assert text_of(box, plugin) == mine


def test_foreign_hooks_keys_and_comments_are_still_there_after_init(box):
    for name, text in THEIRS.items():
        box.write(name, text)
    init(box, *EVERY)
    settings = json.loads(text_of(box, SETTINGS))
    assert settings["hooks"]["PostToolUse"][0] == FOREIGN_HOOK and len(settings["hooks"]["PostToolUse"]) == 2
    assert settings["enabledMcpjsonServers"] == ["db", "hardwon"] and settings["é"] == 1.5
    assert text_of(box, ".codex/config.toml").startswith(THEIRS[".codex/config.toml"])
    assert "/* why */" in text_of(box, ".gemini/settings.json")
    assert "hardwon" in jsonc.loads(text_of(box, "opencode.jsonc"))["mcp"]
    assert (box.repo / ".mcp.json").read_bytes().count(b"\n") == (box.repo / ".mcp.json").read_bytes().count(b"\r\n")


def test_what_the_person_added_later_survives_init_and_uninstall(box):
    init(box, "claude-code", "codex")
    settings = json.loads(text_of(box, SETTINGS))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    box.write(SETTINGS, json.dumps(settings | {"permissions": {"allow": ["Read"]}}))
    config = text_of(box, ".codex/config.toml").replace('["mcp"]\n', '["mcp"]\ntool_timeout_sec = 9\n')
    box.write(".codex/config.toml", config + '\n# about db\n[mcp_servers.db]\ncommand = "db"\n')
    init(box, "claude-code", "codex")
    assert "tool_timeout_sec = 9" in text_of(box, ".codex/config.toml")
    uninstall(box)
    assert json.loads(text_of(box, SETTINGS)) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
        "permissions": {"allow": ["Read"]},
    }
    assert text_of(box, ".codex/config.toml").strip() == '# about db\n[mcp_servers.db]\ncommand = "db"'


@pytest.mark.parametrize(
    "config", ['mcp_servers = { db = { command = "db" } } # why\n', 'mcp_servers.db.command = "db" # why\n']
)
def test_toml_tables_in_other_spellings_are_merged(box, config):
    box.write(".codex/config.toml", config)
    assert init(box, "codex").problems == ()
    assert set(tomllib.loads(text_of(box, ".codex/config.toml"))["mcp_servers"]) == {"db", "hardwon"}
    uninstall(box)
    assert tomllib.loads(text := text_of(box, ".codex/config.toml")) == tomllib.loads(config) and "# why" in text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (SETTINGS, '{"hooks": ', "line 1"),
        (SETTINGS, '{"a": 1,}', "line 1"),
        (SETTINGS, "[]", "object"),
        (SETTINGS, '{"hooks": []}', "'hooks' is not an object"),
        (SETTINGS, '{"hooks": {"Stop": "x"}}', "'Stop' is not a list"),
        (SETTINGS, '{"a":' * 50_000, "too deeply"),
        (SETTINGS, " " * 3_000_000, "larger than"),
        (".mcp.json", "{}".encode("utf-16"), "UTF-8"),
        (".mcp.json", '{"é": 1}'.encode("cp1252"), "UTF-8"),
        (".codex/config.toml", "<<<<<<< HEAD\nmodel = 1", "line 1"),
        (".codex/config.toml", "mcp_servers = 3", "not a table"),
        (".codex/config.toml", "a = " + "[" * 50_000, "cannot be parsed"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_merged_is_named_and_left_while_the_rest_is_done(box, name, content, cause):
    before = box.write(name, content).read_bytes()
    (problem,) = init(box, "claude-code", "codex").problems
    assert problem.startswith(name) and cause in problem
    assert (box.repo / name).read_bytes() == before and (box.repo / ".codex/hooks.json").exists()
    assert uninstall(box).problems == () and (box.repo / name).read_bytes() == before


def test_uninstall_names_a_file_of_ours_that_has_since_broken_and_keeps_it_out_of_git(box):
    init(box)
    broken = box.write(".mcp.json", text_of(box, ".mcp.json")[:-5]).read_bytes()
    (problem,) = uninstall(box).problems
    assert problem.startswith(".mcp.json") and (box.repo / ".mcp.json").read_bytes() == broken
    assert box.git("status", "--porcelain") == ""


def test_a_linked_file_stays_a_link_and_keeps_its_permissions(box):
    (real := box.home / "dotfiles.json").write_text('{"model": "x"}')
    real.chmod(0o600)
    (box.repo / ".claude").mkdir()
    (box.repo / SETTINGS).symlink_to(real)
    init(box)
    assert (box.repo / SETTINGS).is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert hook_command(box).startswith("hardwon-hook ")
    uninstall(box)
    assert (box.repo / SETTINGS).is_symlink() and real.read_text() == '{"model": "x"}'


@pytest.mark.parametrize("how", ["tracked", "untracked", "unignored"])
def test_no_absolute_path_goes_where_it_could_be_committed(box, how):
    names = (".mcp.json", ".codex/hooks.json", ".gemini/settings.json", "opencode.json", ".vscode/mcp.json")
    for name in names if how != "unignored" else ():
        box.write(name, "{}")
    box.write(".gitignore", "".join(f"!{name}\n" for name in names) if how == "unignored" else "")
    if how == "tracked":
        box.commit()
    init(box, *EVERY)
    box.commit()
    assert set(box.git("ls-files").split()) == {*names, ".gitignore"}
    for name in names:
        assert "hardwon" in text_of(box, name) and "/" not in text_of(box, name).replace("2>/dev/null", "")


def test_a_private_file_that_became_tracked_loses_its_paths_at_the_next_init(box):
    init(box)
    box.git("add", "-f", ".mcp.json", SETTINGS)
    assert "Missing or out of date" in install_init.agent_health(box.open())[0].problems[0]
    init(box)
    assert str(box.root) not in text_of(box, ".mcp.json") + text_of(box, SETTINGS)
    assert len(json.loads(text_of(box, SETTINGS))["hooks"]["Stop"]) == 1


def test_the_committed_hook_is_silent_for_a_teammate_without_hardwon(box):
    box.commit(files={SETTINGS: "{}"})
    init(box)
    done = subprocess.run(["/bin/sh", "-c", hook_command(box)], env={"PATH": str(box.home)}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_uninstall_leaves_what_a_teammate_committed(box, tmp_path):
    box.commit(files={".mcp.json": "{}"})
    init(box)
    box.commit()
    mate = Sandbox(tmp_path / "mate", clone_of=box)
    init(mate)
    assert any(".mcp.json is committed" in note for note in uninstall(mate).notes)
    assert mate.git("status", "--porcelain") == "" and not (mate.repo / SETTINGS).exists()


def test_uninstall_never_deletes_a_tracked_file(box):
    init(box)
    box.git("add", "-f", ".mcp.json", SKILL)
    uninstall(box)
    assert text_of(box, ".mcp.json") == "{}\n" and "kb-add" in text_of(box, SKILL)


def test_running_from_a_package_cache_is_pointed_out(box, monkeypatch):
    assert init(box, dry_run=True).notes == ()
    monkeypatch.setattr(sys, "prefix", "/home/dev/.cache/uv/archive-v0/abc")
    assert "cache" in init(box, dry_run=True).notes[0]


def test_a_persons_own_way_to_start_the_server_is_left_alone(box):
    box.write(".mcp.json", own := '{"mcpServers": {"hardwon": {"command": "uvx", "args": ["hardwon", "mcp"]}}}')
    init(box)
    uninstall(box)
    assert text_of(box, ".mcp.json") == own


def test_the_hook_runs_from_any_path_outlives_a_move_and_is_silent_once_deleted(box, monkeypatch):
    folder = box.root / "Zoë Smith's $HOME"
    (package := folder / "lib/hardwon").mkdir(parents=True)
    (package / "hook.py").write_text("import sys; print('hook', *sys.argv[1:])")
    (folder / "python").symlink_to(sys.executable)
    (folder / "hardwon-hook").write_text('#!/bin/sh\necho script "$@"')
    (folder / "hardwon-hook").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    monkeypatch.setattr(launch, "__file__", str(package / "agents/launch.py"))
    box.env["HARDWON_HOME"] = data = str(box.root / "Zoë's data")
    init(box)

    def fired():
        done = subprocess.run(["sh", "-c", hook_command(box)], capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout + done.stderr

    assert fired() == (0, f"hook claude-code {data}\n")
    shutil.rmtree(package)
    assert fired() == (0, f"script claude-code {data}\n")
    shutil.rmtree(folder)
    assert fired() == (0, "")


def test_the_text_of_the_hook_command_never_changes():
    assert launch.PORTABLE.hook_command("codex", "sh") == "hardwon-hook codex 2>/dev/null || true"
    local = launch.Launch((("/py", "-I", "-S", "/hardwon/hook.py"), ("/hardwon-hook",)), ("/hardwon",), ("/o'k",))
    assert local.hook_command("codex", "powershell") == (
        "try { & '/py' '-I' '-S' '/hardwon/hook.py' 'codex' '/o''k' 2>$null } catch {}; exit 0"
    )


def test_an_old_skill_is_renewed_but_an_edited_one_is_never_touched(box, monkeypatch):
    monkeypatch.setattr(install_init, "skills", lambda: {"kb-add": "old\n", "kb-curate": "old\n"})
    init(box)
    box.write(SKILL, mine := text_of(box, SKILL).replace("old", "mine"))
    monkeypatch.setattr(install_init, "skills", lambda: {"kb-add": "new\n", "kb-curate": "new\n"})
    assert any(SKILL in note for note in init(box).notes)
    assert text_of(box, ".claude/skills/kb-curate/SKILL.md").startswith("new\n")
    uninstall(box)
    assert text_of(box, SKILL) == mine and names_in(box.repo / ".claude/skills") == ["kb-add"]


def test_a_file_for_all_projects_is_cleaned_by_the_last_to_uninstall(box):
    box.git("init", "-q", str(other := box.root / "other"))
    init(box, "windsurf")
    init(box, "windsurf", where=other)
    uninstall(box)
    assert "hardwon" in (box.home / ".codeium/windsurf/mcp_config.json").read_text()
    install_init.remove(other, box.env)
    assert not (box.home / ".codeium").exists()


def test_uninstall_works_after_the_data_folder_is_lost(box):
    init(box, *EVERY)
    shutil.rmtree(box.data)
    uninstall(box)
    assert [path for path, content in everything(box).items() if content and b"hardwon" in content] == []


def test_present_and_future_worktrees_are_covered_and_stay_clean(box):
    box.commit(files={"opencode.json": "{}"})
    box.git("worktree", "add", "-q", str(present := box.root / "present"))
    init(box, "codex", "opencode")
    box.git("worktree", "add", "-q", str(future := box.root / "future"))
    for worktree in (present, future):
        assert (worktree / ".codex/hooks.json").read_text() == text_of(box, ".codex/hooks.json")
        assert box.git("status", "--porcelain", cwd=worktree) == "" and not (worktree / ".claude").exists()
    assert uninstall(box).agents == ("Codex", "OpenCode")
    assert names_in(present) == names_in(future) == [".git", "opencode.json"]


def test_a_foreign_git_hook_is_left_alone_and_the_person_is_told(box):
    box.write(".git/hooks/post-checkout", theirs := "#!/bin/sh\ngit lfs post-checkout\n")
    assert any("each new worktree" in note for note in init(box).notes)
    uninstall(box)
    assert text_of(box, ".git/hooks/post-checkout") == theirs


def test_a_dry_run_tells_the_same_changes_and_makes_none(box):
    before = everything(box)
    planned = init(box, *EVERY, dry_run=True)
    assert everything(box) == before and not box.data.exists()
    assert planned.files and planned == init(box, *EVERY)


def test_only_the_agents_in_use_are_found(box):
    (programs := box.root / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    (programs / "opencode").touch(0o755)
    box.env["PATH"] = str(programs)
    (box.home / ".codex").mkdir()
    box.write(".vscode/settings.json", "{}")
    assert install_init.set_up(box.repo, box.env).agents == ("Codex", "OpenCode")
    assert [(one.name, one.set_up, one.problems) for one in install_init.agent_health(box.open())] == [
        ("codex", True, ()),
        ("opencode", True, ()),
    ]


def test_health_names_what_is_missing_or_broken(box):
    init(box)
    box.write(SETTINGS, "{")
    init(box)
    (box.repo / SKILL).unlink()
    broken, missing = next(one for one in install_init.agent_health(box.open()) if one.name == "claude-code").problems
    assert SETTINGS in broken and SKILL in missing and "hardwon init --agent claude-code" in missing


def test_what_an_upgrade_would_add_is_no_damage_but_a_lost_file_or_a_changed_hook_is(box, monkeypatch):
    def health():
        (cursor,) = (one for one in install_init.agent_health(box.open()) if one.name == "cursor")
        return bool(cursor.problems), cursor.broken

    today = AGENTS["cursor"]
    monkeypatch.setitem(AGENTS, "cursor", replace(today, additions=lambda site: today.additions(site)[1:]))
    init(box, "cursor")
    monkeypatch.setitem(AGENTS, "cursor", today)
    assert health() == (True, False)
    init(box, "cursor")
    assert health() == (False, False)
    hooks = box.write(".cursor/hooks.json", text_of(box, ".cursor/hooks.json").replace("python", "moved"))
    assert health() == (True, True)
    hooks.unlink()
    assert health() == (True, True)


def test_an_unknown_agent_and_the_home_folder_are_refused(box):
    with pytest.raises(BadInput, match=r"'emacs' is not an agent.*claude-code"):
        init(box, "emacs")
    with pytest.raises(BadInput, match="home folder"):
        init(box, where=box.home)
