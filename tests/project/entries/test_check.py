import json

import pytest

from hardwon.checkout.nodes.folder import NODES
from hardwon.checkout.team_config import CONFIG
from hardwon.errors import BadInput
from hardwon.project.entries import lifecycle
from hardwon.project.entries.check import check
from tests.support.nodes import RULE, node_text, publish, write_node

TAX = "def round_tax(amount):\n    return int(amount + 0.5)\n"


def faults(box, base=None):
    return [(fault.file.rpartition("/")[2], fault.line, fault.kind) for fault in check(box.repo, base, box.env).faults]


def test_check_names_each_fault_by_file_and_line_and_needs_no_store(box):
    box.write("src/tax.py", TAX)
    write_node(box, "map-a", RULE, "anchors:\n  - src/tax.py#round_tax\n  - src/tax.py#round_vat\n")
    write_node(box, "map-b", RULE, "confidence: sure\n")
    write_node(box, "map-c", "Connect with DB_PASSWORD=Xq7vLm29PzRw4Tk8 in staging.")
    write_node(box, "map-d", RULE, "anchors: [src/old.py]\nsuperseded_by: map-a\n")
    box.write(f"{NODES}/map/copy.md", node_text("map-d", RULE))
    box.write(".ai/knowledge-base/pages/db.md", "# Database\n\nDB_PASSWORD=Xq7vLm29PzRw4Tk8\n")
    box.write(CONFIG, "redact: [\n")
    assert faults(box) == [
        ("config.yaml", 1, "config"),
        ("copy.md", 3, "duplicate_id"),
        ("map-a.md", 8, "gone_anchor"),
        ("map-b.md", 6, "unreadable"),
        ("map-c.md", 8, "secret"),
        ("db.md", 3, "secret"),
    ]
    done = box.run("check")
    assert done.returncode == 1 and "Xq7v" not in done.stdout
    assert f"{NODES}/map/map-a.md:8: error: round_vat in src/tax.py is gone." in done.stdout
    assert not box.data.exists()


def test_a_changed_anchor_warns_until_the_claim_is_refreshed(box):
    box.commit(files={"src/tax.py": TAX})
    entry, _ = publish(box, "Tax is rounded half up by round_tax in src/tax.py, once per line.")
    assert faults(box) == []
    box.write("src/tax.py", TAX.replace("0.5", "0"))
    report = json.loads(box.must("check", "--json"))
    assert (report["nodes"], report["errors"], report["warnings"]) == (1, 0, 1)
    lifecycle.refresh(box.open(), entry.id)
    assert faults(box) == []


def test_base_blames_only_this_change_be_it_to_knowledge_or_to_code(box):
    write_node(box, "map-old", RULE, "anchors: [src/long-gone.py]\n")
    write_node(box, "map-tax", RULE, "anchors: [src/tax.py]\n")
    box.commit(files={"src/tax.py": TAX})
    box.git("checkout", "-qb", "feature")
    assert faults(box, "main") == []
    box.git("rm", "-q", "src/tax.py")
    box.commit()
    write_node(box, "map-new", RULE, "pinned: perhaps\n")
    assert faults(box, "main") == [("map-new.md", 6, "unreadable"), ("map-tax.md", 6, "gone_anchor")]
    assert len(faults(box)) == 3


@pytest.mark.parametrize("base", ["nowhere", "--output=x", ""])
def test_an_unknown_base_is_refused(box, base):
    box.commit()
    with pytest.raises(BadInput, match="is not a commit"):
        faults(box, base)
