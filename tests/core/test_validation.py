import msgspec
import pytest

from teamlore_core.models import safe_message
from teamlore_core.models.accounts import NewToken
from teamlore_core.models.memories import MemoryChanges
from teamlore_core.validation import in_plain_words


@pytest.mark.parametrize(
    ("shape", "sent", "said"),
    [
        (
            MemoryChanges,
            {"tags": ["a", "b" * 61]},
            "Item 2 of `tags` must have at most 60 characters.",
        ),
        (MemoryChanges, {"tags": ["a"] * 31}, "`tags` must have at most 30 items."),
        (MemoryChanges, {"content": ""}, "`content` must not be empty."),
        (MemoryChanges, {"content": 1}, "`content` must be text, not a whole number."),
        (MemoryChanges, {"confidence": 2}, "`confidence` must be at most 1."),
        (MemoryChanges, {"scope": "all"}, "`scope` has an unknown value, 'all'."),
        (MemoryChanges, {"tag": "a"}, "The input has an unknown field, `tag`."),
        (MemoryChanges, {"rules": [{}]}, "Item 1 of `rules` needs the field `kind`."),
        (MemoryChanges, [], "The input must be an object, not a list."),
        (NewToken, {"user": "ann", "days": 0}, "`days` must be more than 0."),
        (NewToken, {"user": "ann", "days": 4000}, "`days` must be at most 3,650."),
    ],
)
def test_what_msgspec_refuses_is_said_in_plain_words(shape, sent, said):
    with pytest.raises(msgspec.ValidationError) as refused:
        msgspec.convert(sent, shape)
    assert safe_message(refused.value) == said


def test_another_message_is_left_as_it_is():
    assert in_plain_words("The text is blank.") == "The text is blank."
    assert in_plain_words("Number out of range", "limit") == "`limit`: Number out of range"
