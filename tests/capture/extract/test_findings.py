import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.capture.extract import findings
from tests.support.claude_sessions import ClaudeSession, learnt

REPORT = """Perfect! Now I have a complete picture. Let me write it up.

# Exploration Summary

## 1. Retries

**File:** `{root}/src/retry.py`

It gives up after five attempts.

- Backs off by:
  - doubling the wait
  - adding jitter

```python
{code}
```

## Settings

| Name | Default | Unit |
|---|---|---|
| `TIMEOUT` | 30 | seconds |

## Next steps

- Consider rewriting all of it in another language.

Let me know if you need more detail!
"""


def test_a_report_becomes_self_contained_facts_with_its_cost_and_anchors(box):
    box.commit(files={"src/retry.py": "ATTEMPTS = 5\n"})
    report = REPORT.format(root=box.repo, code="attempts += 1\n" * 30)
    ClaudeSession(box, days_ago=0).user("How do retries work?").explores("Find retry logic", report, tokens=4321)
    [entry] = learnt(box)
    assert [fact.text for fact in entry.facts] == [
        "Retries (`src/retry.py`): It gives up after five attempts.",
        "Retries (`src/retry.py`): Backs off by: doubling the wait; adding jitter",
        "Settings: `TIMEOUT`: Default 30, Unit seconds",
    ]
    assert entry.title == "Retry logic: It gives up after five attempts"
    assert (entry.entry_type, entry.confidence) == ("discovery", 0.4)
    assert (entry.claim_class, entry.research_tokens) == ("evidence", 4321)
    assert {(anchor.path, anchor.fact) for anchor in entry.anchors} == {("src/retry.py", 1), ("src/retry.py", 2)}


def test_a_report_that_arrives_in_a_later_reading_still_has_its_task(box):
    session = ClaudeSession(box).user("Look around.").call("Task", description="Map the queue", subagent_type="Explore")
    assert learnt(box) == []
    session.result("Jobs wait in Redis under the key jobs:pending.")
    assert [entry.title for entry in learnt(box)] == ["Queue: Jobs wait in Redis under the key jobs:pending"]


@pytest.mark.parametrize(
    ("role", "task", "research"),
    [
        ("Explore", "Auth flow", True),
        ("acme:codebase-analyzer", "Schedules", True),
        ("general-purpose", "Investigate the flaky upload", True),
        ("general-purpose", "Write a poem", False),
        ("Explore", "Review this diff", False),
        ("explorer", "Review the repository for its test layout", True),
    ],
)
def test_only_research_makes_findings(role, task, research):
    assert findings.is_research(role, task) == research


def test_verdicts_on_the_work_and_empty_cells_are_no_facts():
    report = (
        "## Summary of findings\n\nJobs wait in Redis for an hour. The queue is production-ready.\n\n"
        "| Job | Owner | Runs |\n|---|---|---|\n| `send_invoices` | — | nightly |\n\nI did not modify any files."
    )
    facts = findings.finding_in(report, "Map the queue").facts
    assert facts == ("Jobs wait in Redis for an hour.", "`send_invoices`: Runs nightly")


def test_a_report_of_nothing_but_filler_makes_no_finding():
    assert findings.finding_in("Great! I have completed the exploration. Here is what I found:", "Look") is None


@given(st.lists(st.sampled_from(["# ", "- ", "   - ", "|", "```", "**", "\n", ":", "a fact ", "x" * 3000]) | st.text()))
def test_any_markdown_gives_a_bounded_finding(parts):
    if finding := findings.finding_in("".join(parts) * 3, ""):
        assert finding.title and len("".join(finding.facts).encode()) < 64 * 1024


def test_an_enormous_report_is_cut_to_fit_an_entry(box):
    report = "\n".join(f"{' ' * (n % 50)}- 模块{n}负责{'处理订单' * 200}。" for n in range(300))
    ClaudeSession(box).user("Look around.").explores("Map everything", report)
    assert len(learnt(box)) == 1


def test_a_finding_is_titled_by_its_answer_and_opens_without_chatter():
    report = (
        "Good, that's only a tooltip.\n\nNow I have comprehensive information.\n\n"
        "Based on my exploration of the code, I've traced the whole path.\n\n"
        "## Files\n\n- `mail/send.py`\n- `mail/queue.py`\n\n"
        "## Summary\n\nInvoice mail is sent by a nightly job, never from a request."
    )
    finding = findings.finding_in(report, "Explore the invoice mail")
    assert finding.title == "Invoice mail: Invoice mail is sent by a nightly job, never from a request"
    assert finding.facts == ("Files: `mail/send.py`; `mail/queue.py`", finding.summary)


@pytest.mark.parametrize(
    "report", ["API Error: Unable to connect to the service.", "All file paths above are absolute paths in `apps`."]
)
def test_a_report_that_found_nothing_is_no_finding(report):
    assert findings.finding_in(report, "Map the queue") is None
