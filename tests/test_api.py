import pytest

from hardwon import Entry, HardwonError, Project
from tests.support.claude_sessions import ClaudeSession


def test_a_projects_whole_life(box):
    project = Project(box.repo, home=box.data)
    old = project.add("The API gateway in gateway/limits.py allows 100 requests a minute per key.", "decision")
    new = project.add("Rate limits moved to the load balancer, and are set in infra/limits.tf.", "decision")
    assert isinstance(old, Entry)
    assert project.supersede(old.id, new.id, "The gateway is gone.").superseded_by == new.id
    assert project.entries(pending=True) == [project.entry("K002")]
    assert project.compile() == 1
    assert "load balancer" in project.context()
    project.feedback(new.id, "useful")
    assert project.entry(new.id).confidence > new.confidence
    assert project.dismiss(new.id).dismissed
    assert not project.dismiss(new.id, undo=True).dismissed

    ClaudeSession(box).user("Why is the importer slow?").agent("The importer opens one transaction for each CSV row.")
    assert project.sync() == []
    assert "one transaction" in project.search("slow importer")[0].text
    with pytest.raises(HardwonError, match="K999"):
        project.entry("K999")
