import pytest

from hardwon.errors import BadInput, NotFound, Unauthenticated
from hardwon.project.team import accounts

pytestmark = pytest.mark.both_engines


@pytest.fixture
def server(box):
    return accounts.Server(box.store, box.env, box.clock)


def test_a_token_is_revoked_by_itself_by_its_id_or_with_all_of_its_users(server):
    first, second, *_, other = (accounts.create_token(server, user) for user in ("Ana", "ana", "ana", "ana", "bo"))
    ids = [token.id for token in accounts.list_tokens(server)]
    assert [token.id for token in accounts.revoke_tokens(server, first)] == ids[:1]
    accounts.revoke_tokens(server, ids[1])
    with pytest.raises(Unauthenticated):
        accounts.token_holder(server, second)
    assert [token.id for token in accounts.revoke_tokens(server, "ANA")] == ids[2:4]
    assert accounts.token_holder(server, other) == accounts.Caller("bo", admin=False)
    with pytest.raises(NotFound):
        accounts.revoke_tokens(server, "ana")


@pytest.mark.parametrize("name", ["", "two words", "../x", "a" * 101, "\ud800"])
def test_a_user_name_is_one_plain_word(server, name):
    with pytest.raises(BadInput, match="not a user name"):
        accounts.create_token(server, name)
