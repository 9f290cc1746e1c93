import pytest

from hardwon.project import settings
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def model(box):
    """A scripted model, set as the sandbox's back end."""
    with ScriptedModel(aside=None) as scripted:
        box.env["ANTHROPIC_API_KEY"] = "made-up-key"
        settings.change(box.open(), {"llm.backend": "anthropic", "llm.base_url": scripted.url})
        yield scripted
