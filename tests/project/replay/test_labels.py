import json

import pytest

from hardwon.errors import BadInput
from hardwon.project.replay.labels import Score, read_labels, score_labels
from tests.support.replay import two_sessions


def labels_file(box, labels):
    file = box.root / "labels.json"
    file.write_text(json.dumps(labels))
    return file


def test_each_kind_of_label_is_counted_whether_it_is_met_or_not(box, ws):
    first, second = two_sessions(box, box.root / "shop")
    labels = [
        {"kind": "needed", "uuid": first.prompts[0], "rule": ["byte order mark"]},
        {"kind": "nothing", "uuid": second.prompts[0]},
        # What the session was given earlier still serves it.
        {"kind": "needed", "uuid": second.prompts[1], "rule": ["byte order mark", "strips"]},
        {"kind": "nothing", "uuid": "no such record"},
        {"kind": "asked", "prompt": "Why did the vendor import stall?", "rule": ["BYTE order"]},
        {"kind": "asked", "prompt": "Why did the vendor import stall?", "rule": ["byte order", "firewall"]},
        {"kind": "unrelated", "prompt": "Write a limerick about otters."},
        {"kind": "unrelated", "prompt": "The vendor import hangs on the feed's header"},
    ]
    total = score_labels(ws, labels_file(box, [label | {"project": "shop"} for label in labels])).total
    assert total.characters > 0
    assert total == Score("all", 2, 1, 2, 1, 2, 1, 1, 2, 1, prompts=3, characters=total.characters, unmatched=1)


def test_the_command_prints_the_shares(box):
    _, second = two_sessions(box)
    box.must("sync")
    file = labels_file(box, [{"kind": "needed", "uuid": second.prompts[0], "rule": ["byte order mark"]}])
    assert "1/1 (100%)" in box.must("replay", "--labels", file)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"kind": "needed"}, "is not a list of labels"),
        ([], "holds no labels"),
        ([{"kind": "wanted"}], "is not a list of labels"),
        ([{"kind": "nothing"}], "label 1 has no uuid"),
        ([{"kind": "nothing", "uuid": "a"}, {"kind": "asked", "rule": ["x"]}], "label 2 has no prompt"),
        ([{"kind": "needed", "uuid": "a"}], "label 1 has no rule"),
        ([{"kind": "needed", "uuid": "a", "rule": ["("]}], "no regular expression"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(box, labels, cause):
    with pytest.raises(BadInput, match=cause):
        read_labels(labels_file(box, labels))
