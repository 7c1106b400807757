import pytest

from planner.core.fields import Fields, MalformedError, as_number, as_text_table, as_texts, without_empty

READERS = {
    "number": lambda fields: fields.required("k", int),
    "text": lambda fields: fields.text("k"),
    "flag": lambda fields: fields.flag("k"),
    "time": lambda fields: fields.time("k"),
    "texts": lambda fields: fields.texts("k"),
    "numbers": lambda fields: fields.each("k", as_number),
    "lists": lambda fields: fields.table("k", as_texts),
    "tables": lambda fields: fields.table("k", as_text_table),
}


@pytest.mark.parametrize(
    ("reader", "value"),
    [("number", 0), ("flag", True), ("time", "2026-01-31T14:00:00Z"), ("texts", ["a"]), ("tables", {"a": {"b": "c"}})],
)
def test_reading_leaves_the_other_keys_and_the_original(reader, value):
    stored = {"k": value, "later": 1}
    fields = Fields(stored)
    assert (READERS[reader](fields), fields.unknown, list(stored)) == (value, {"later": 1}, ["k", "later"])


@pytest.mark.parametrize(("reader", "empty"), [("text", ""), ("flag", False), ("texts", []), ("lists", {})])
def test_null_is_as_good_as_absent(reader, empty):
    assert READERS[reader](Fields({})) == READERS[reader](Fields({"k": None})) == empty


@pytest.mark.parametrize(
    ("reader", "value", "problem"),
    [
        ("number", None, "'k' is missing"),
        ("number", True, "'k' must be a whole number"),
        ("flag", 1, "'k' must be true or false"),
        ("time", "2026-01-31T14:00:00", "'k' must be a time"),
        ("time", "noon", "'k' must be a time"),
        ("texts", "a", "'k' must be a list"),
        ("texts", [1], "in 'k', text is expected"),
        ("numbers", [True], "in 'k', a whole number is expected"),
        ("lists", {"a": "b"}, "in 'k', a list is expected"),
        ("tables", {"a": []}, "in 'k', an object is expected"),
    ],
)
def test_a_wrong_value_is_named(reader, value, problem):
    with pytest.raises(MalformedError, match=problem):
        READERS[reader](Fields({"k": value}))


def test_empty_values_are_not_stored():
    assert without_empty({"a": [], "b": None, "c": "", "d": [0]}) == {"d": [0]}
