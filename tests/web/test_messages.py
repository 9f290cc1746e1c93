import pytest

from hardwon.web.dashboard.messages import for_the_screen


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("K1 is dismissed. Run `hardwon dismiss K1 --undo` first.", "K1 is dismissed. Use “Restore” first."),
        ("There is no page x. `hardwon pages` lists them.", "There is no page x. The Wiki screen lists them."),
        ("until a person runs `hardwon resolve K2 replace|reject`.", "until a person uses the Review screen."),
        ("It is recalled; `hardwon promote K2` makes it a claim.", "It is recalled; “Promote” makes it a claim."),
        ("Run `hardwon token create` for another.", "Run `hardwon token create` for another."),
    ],
)
def test_a_command_that_has_a_control_is_named_by_that(message, shown):
    assert for_the_screen(message) == shown
