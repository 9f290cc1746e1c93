import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from hardwon.project.wiki import pages
from tests.support.web import Web

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 12

# Made-up names find nothing, so half the cases are pointed at things that exist.
EXISTING = {"entry_id": "1", "slug": "key-decisions", "user": "bo", "number": "1"}


@pytest.mark.both_engines
def test_generated_requests_get_no_server_error_and_only_documented_replies(box, fill):
    ws, web = fill(), Web(box, rate_limit=0)
    project, existing = ws.db.project_id, EXISTING | {"version": pages.get_context(ws).version}
    headers = {"Authorization": f"Bearer {web.token(admin=True)}"}
    succeeded = set()
    with web.listening() as url:
        schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
        operations = [result.ok() for result in schema.get_all_operations()]
        for operation in operations:
            modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

            @settings(max_examples=EXAMPLES, phases=[Phase.generate])
            @given(st.one_of(modes), st.booleans())
            def exercise(case, made_up):
                real = {"project_id": project} | ({} if made_up else existing)
                case.path_parameters = {name: real.get(name, value) for name, value in case.path_parameters.items()}
                if case.call_and_validate(headers=headers, checks=CHECKS).status_code < 300:
                    succeeded.add(case.operation.label)

            exercise()
    assert len(succeeded) > 0.75 * len(operations), {operation.label for operation in operations} - succeeded


def test_the_reference_page_lists_every_route_and_loads_nothing_from_elsewhere(box):
    client = Web(box).client()
    page = client.get("/docs").text
    assert all(path in page for path in client.get("/openapi.json").json()["paths"])
    assert "://" not in page
