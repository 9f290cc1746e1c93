"""Whether hardwon was asked to work in a clone. Nothing is captured unasked in one where it was not.

A hook or a server that runs is no proof: some agents start our server in every folder, and a session keeps its hooks
after `uninstall`.
"""

from pathlib import Path

from hardwon.agents.agent import Agent, Site
from hardwon.agents.setup import edit_files
from hardwon.agents.setup.receipts import read_receipts
from hardwon.agents.table import AGENTS
from hardwon.checkout.repository import Checkout, enclosing_folders
from hardwon.data_folder import data_home


def is_set_up(checkout: Checkout) -> bool:
    """Whether `init` came after any `uninstall`. With neither, as for a teammate, the clone's files tell."""
    said = read_receipts(data_home(checkout.env)).wanted
    for root in [checkout.main_root] if checkout.git_dir else enclosing_folders(checkout.root, checkout.env):
        if str(root) in said:
            return said[str(root)]
    return files_start_us(checkout)


def files_start_us(checkout: Checkout) -> bool:
    """Whether an agent's file in the clone starts hardwon. Those in the person's home serve every project."""
    for root in dict.fromkeys((checkout.root, checkout.main_root)):
        site = Site(root, checkout.env)
        if root == site.home.resolve():
            continue
        for agent in AGENTS.values():
            for target in edit_files.targets_of([agent], [site]):
                if target.additions[0].path.is_relative_to(root) and edit_files.holds(target):
                    return True
    return False


def is_registered(agent: Agent, checkout: Checkout, root: Path) -> bool:
    """Whether this agent was set up in the worktree at `root`.

    A file that two agents read does not tell, and one in the home does only if it was written for this clone.
    """
    receipts = read_receipts(data_home(checkout.env)).files
    for target in edit_files.targets_of(AGENTS.values(), [Site(root, checkout.env)]):
        if target.agents != (agent,):
            continue
        in_home, receipt = not target.additions[0].path.is_relative_to(root), receipts.get(str(target.path))
        for_other_clones = in_home and receipt is not None and str(checkout.main_root) not in receipt.clones
        if not for_other_clones and edit_files.holds(target):
            return True
    return False
