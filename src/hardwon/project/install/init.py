"""Registering hardwon with the agents in every worktree of a clone, checking that, and undoing it."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from hardwon.agents.agent import Agent, Site
from hardwon.agents.launch import PORTABLE, is_temporary, local_launch
from hardwon.agents.records import user_home
from hardwon.agents.setup import edit_files
from hardwon.agents.setup.additions import Addition, Part
from hardwon.agents.setup.edit_files import Edit, Target
from hardwon.agents.setup.own_files import is_unedited
from hardwon.agents.setup.receipts import Receipt, Receipts, changing_receipts, read_receipts
from hardwon.agents.table import AGENTS
from hardwon.checkout.repository import Checkout, find_checkout
from hardwon.choices import one_of
from hardwon.data_folder import data_home
from hardwon.errors import BadInput, HardwonError
from hardwon.project.install import init_git
from hardwon.project.install.init_git import Exclusions, WorktreeHook
from hardwon.project.install.init_state import files_start_us, is_registered, is_set_up
from hardwon.project.models.pipelines import skills
from hardwon.project.workspace import Workspace

AGENT_NAMES = tuple(AGENTS)
_OFF_PATH = "Files that may be committed start hardwon by name, but it is not on your PATH. Add its folder there."


@dataclass(frozen=True)
class FileChange:
    """`file` is spelt for a person at the root. One that is `shared` may be committed, and holds no absolute path."""

    file: str
    action: Literal["create", "edit", "delete"]
    parts: tuple[Part, ...]
    agents: tuple[str, ...]
    shared: bool = False
    other_worktree: bool = False


@dataclass(frozen=True)
class Changes:
    """`agents` are titles. `problems` name the files that were left untouched, and why."""

    root: Path
    agents: tuple[str, ...]
    files: tuple[FileChange, ...]
    problems: tuple[str, ...]
    notes: tuple[str, ...]
    approvals: tuple[str, ...] = ()


@dataclass(frozen=True)
class AgentHealth:
    """Each of `problems` is a sentence with its next step. Unless it is `broken`, what was set up still works."""

    name: str
    title: str
    in_use: bool
    set_up: bool
    has_hooks: bool
    problems: tuple[str, ...]
    broken: bool


@dataclass
class _Run:
    """One pass over the files, which writes unless it is `dry`."""

    checkout: Checkout
    receipts: Receipts
    dry: bool
    files: list[FileChange] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def name(self, path: Path) -> str:
        for base, prefix in ((self.checkout.root, ""), (user_home(self.checkout.env), "~/")):
            if path.is_relative_to(base):
                return prefix + path.relative_to(base).as_posix()
        return str(path)

    def elsewhere(self, path: Path) -> bool:
        return init_git.worktree_of(self.checkout.worktrees, path) not in (self.checkout.root, None)

    def refuse(self, target: Target, error: HardwonError) -> None:
        self.problems.append(f"{self.name(target.path)} {error.message}.")

    def make(self, edit: Edit, shared: bool = False) -> None:
        target = edit.target
        if edit.after == edit.before:
            return
        if not self.dry:
            edit_files.carry_out(edit, self.receipts)
        action: Literal["create", "edit", "delete"] = "edit"
        if edit.before is None:
            action = "create"
        elif edit.after is None:
            action = "delete"
        titles = tuple(agent.title for agent in target.agents)
        far = bool(titles) and self.elsewhere(target.path)
        self.files.append(FileChange(self.name(target.path), action, target.parts, titles, shared, far))

    def changed_agents(self) -> list[Agent]:
        """The agents whose files changed. A file that two agents read counts only if no file of their own changed."""
        changed = [file.agents for file in self.files if file.parts != ("skills",)]
        named = {agents[0] for agents in changed if len(agents) == 1}
        titles = named.union(*(agents for agents in changed if named.isdisjoint(agents)))
        return [agent for agent in AGENTS.values() if agent.title in titles]

    def result(self, agents: Iterable[Agent]) -> Changes:
        titles = tuple(agent.title for agent in agents)
        approvals = tuple(f"{a.title}: {a.approval}" for a in self.changed_agents() if a.approval)
        notes = tuple(dict.fromkeys(self.notes))
        return Changes(self.checkout.root, titles, tuple(self.files), tuple(self.problems), notes, approvals)


def set_up(directory: Path, env: Mapping[str, str], names: Sequence[str] = (), *, dry_run: bool = False) -> Changes:
    """Register with the named agents, or with those in use."""
    checkout = find_checkout(directory, env)
    if checkout.root == user_home(env).resolve():
        raise BadInput("This is your home folder, not a project.", "Run `hardwon init` inside a repository.")
    here = Site(checkout.root, env)
    agents = _chosen(names, here)
    if dry_run:
        return _register(_Run(checkout, Receipts(), dry=True), agents, checkout.worktrees)
    with changing_receipts(data_home(env)) as receipts:
        receipts.wanted[str(checkout.main_root)] = True
        return _register(_Run(checkout, receipts, dry=False), agents, checkout.worktrees)


def set_up_new_worktree(directory: Path, env: Mapping[str, str]) -> Changes:
    """Give a worktree what the clone's others have. It stays clean: nothing that git would show is touched."""
    checkout = find_checkout(directory, env)
    others = [root for root in checkout.worktrees if root != checkout.root]
    agents = [agent for agent in AGENTS.values() if any(is_registered(agent, checkout, root) for root in others)]
    with changing_receipts(data_home(env)) as receipts:
        return _register(_Run(checkout, receipts, dry=False), agents, [checkout.root], private_only=True)


def remove(directory: Path, env: Mapping[str, str]) -> Changes:
    """Take out what `set_up` added, in every worktree."""
    checkout = find_checkout(directory, env)
    with changing_receipts(data_home(env)) as receipts:
        changes = _unregister(_Run(checkout, receipts, dry=False))
        receipts.wanted.pop(str(checkout.main_root), None)
        if files_start_us(checkout):
            receipts.wanted[str(checkout.main_root)] = False
    return changes


def agent_health(ws: Workspace) -> list[AgentHealth]:
    """The agents that are in use or set up here."""
    if ws.checkout is None:
        return []
    site, wanted, report = Site(ws.checkout.root, ws.env), is_set_up(ws.checkout), []
    for agent in AGENTS.values():
        in_use, done = agent.in_use(site), wanted and is_registered(agent, ws.checkout, site.root)
        if not (in_use or done):
            continue
        trial = _Run(ws.checkout, Receipts(), dry=True)
        _register(trial, [agent], [site.root])
        mend = f"`hardwon init --agent {agent.name}`"
        problems = [f"{problem} Mend it, then run {mend}." for problem in trial.problems]
        stale = [file.file for file in trial.files if file.agents]
        if done and stale:
            problems.append(f"Missing or out of date: {', '.join(stale)}. Run {mend}.")
        if done and _OFF_PATH in trial.notes:
            problems.append(_OFF_PATH)
        broken = done and _finds_damage(trial)
        report.append(AgentHealth(agent.name, agent.title, in_use, done, bool(agent.hooks), tuple(problems), broken))
    return report


def _finds_damage(trial: _Run) -> bool:
    """Whether `init` has something to mend, and not only what an upgrade has brought.

    An upgrade may add files and renew skills or a server's entry, but it never changes a hook.
    """
    if trial.problems or _OFF_PATH in trial.notes:
        return True
    written = {trial.name(Path(path)) for path in read_receipts(data_home(trial.checkout.env)).files}
    for file in trial.files:
        if file.agents and file.file in written and (file.action == "create" or "hooks" in file.parts):
            return True
    return False


def _chosen(names: Sequence[str], site: Site) -> list[Agent]:
    """The named agents, or else those in use, and those that come in the same programs."""
    chosen = {one_of(name, AGENTS, "an agent", "agent") for name in names}
    if not chosen:
        chosen = {name for name, agent in AGENTS.items() if agent.in_use(site)}
    shipped = {AGENTS[name].ships_with for name in chosen}
    return [agent for name, agent in AGENTS.items() if name in chosen or name in shipped]


def _git_target(addition: Addition) -> Target:
    return Target(addition.path.resolve(), (), (addition,))


def _register(run: _Run, agents: Sequence[Agent], roots: Iterable[Path], *, private_only: bool = False) -> Changes:
    checkout, texts = run.checkout, skills()
    targets = edit_files.targets_of(agents, [Site(root, checkout.env, texts) for root in roots])
    reach = init_git.reach_of(checkout, targets)
    hidden = [path for path in reach if reach[path] == "hidden"]
    if checkout.common_dir and hidden:
        names = {path.relative_to(init_git.worktree_of(checkout.worktrees, path) or "").as_posix() for path in hidden}
        if not _add(run, _git_target(Exclusions(checkout.common_dir / "info/exclude", names)), shared=False):
            reach.update(dict.fromkeys(hidden, "shared"))
    for target in targets:
        shared = reach[target.path] in ("tracked", "shared")
        if not (shared and (private_only or run.elsewhere(target.path))):
            _add(run, target, shared)
    if checkout.common_dir and any(init_git.worktree_of(checkout.worktrees, path) for path in reach):
        hook = checkout.common_dir / "hooks/post-checkout"
        if reason := init_git.why_no_worktree_hook(checkout, hook):
            run.notes.append(f"Run `hardwon init` in each new worktree: git cannot do it, because {reason}.")
        elif _add(run, _git_target(WorktreeHook(hook)), shared=False) and not run.dry:
            hook.chmod(0o755)
    if agents and is_temporary():
        run.notes.append("hardwon is running from a cache that may be emptied. Install it, and run `init` again.")
    return run.result(agents)


def _add(run: _Run, target: Target, shared: bool) -> bool:
    """Put our part into one file. Returns whether that could be done."""
    env = run.checkout.env
    try:
        edit = edit_files.put_in(target, PORTABLE if shared else local_launch(env))
        run.make(edit, shared)
    except HardwonError as error:
        run.refuse(target, error)
        return False
    if target.is_own_file and not is_unedited(edit.after or ""):
        run.notes.append(f"{run.name(target.path)} has your own text, and stays as it is.")
    elif shared and target.parts != ("skills",) and not shutil.which("hardwon", path=env.get("PATH", "")):
        run.notes.append(_OFF_PATH)
    if edit.after != edit.before:
        run.receipts.files.setdefault(str(target.path), edit_files.receipt_for(edit))
    receipt, clone = run.receipts.files.get(str(target.path)), str(run.checkout.main_root)
    if receipt and clone not in receipt.clones:
        receipt.clones.append(clone)
    return True


def _unregister(run: _Run) -> Changes:
    checkout, texts = run.checkout, skills()
    targets = edit_files.targets_of(AGENTS.values(), [Site(root, checkout.env, texts) for root in checkout.worktrees])
    targets = [target for target in targets if target.path.exists() and edit_files.mentions_us(target)]
    reach = init_git.reach_of(checkout, targets)
    for target in targets:
        _take(run, target, reach[target.path])
    if checkout.common_dir:
        _take(run, _git_target(WorktreeHook(checkout.common_dir / "hooks/post-checkout")), "private")
        # A file that could not be cleaned may still hold this machine's paths.
        if not run.problems:
            _take(run, _git_target(Exclusions(checkout.common_dir / "info/exclude")), "private")
    cleaned = [agent.title for agent in run.changed_agents()]
    # A file that two agents read says nothing of which was set up.
    run.files = [
        replace(file, agents=tuple(t for t in file.agents if t in cleaned) or file.agents) for file in run.files
    ]
    return replace(run.result(run.changed_agents()), approvals=())


def _take(run: _Run, target: Target, reach: init_git.Reach) -> None:
    """Take our part out of one file, unless other projects or the team still rely on it."""
    checkout, name = run.checkout, run.name(target.path)
    receipt = run.receipts.files.get(str(target.path))
    if receipt and init_git.worktree_of(checkout.worktrees, target.path) is None:
        receipt.clones = [
            clone for clone in receipt.clones if clone != str(checkout.main_root) and Path(clone).is_dir()
        ]
        if receipt.clones:
            run.notes.append(f"{name} stays as it is, for your other projects.")
            return
    if reach == "tracked":
        if target.is_own_file or (not receipt and init_git.is_as_committed(checkout, target.path)):
            if edit_files.holds(target) and not run.elsewhere(target.path):
                run.notes.append(f"{name} is committed for your team, and stays as it is.")
            return
        # A tracked file is emptied, never deleted.
        receipt = receipt if receipt and receipt.existed else Receipt(existed=True)
    try:
        edit = edit_files.take_out(target, receipt or Receipt())
        run.make(edit, reach in ("tracked", "shared"))
    except HardwonError as error:
        if edit_files.mentions_us(target):
            run.refuse(target, error)
        return
    if target.is_own_file and edit.after:
        run.notes.append(f"{name} has your own text, and stays as it is.")
    run.receipts.files.pop(str(target.path), None)
