from turnplan.adapters.llm.schemas import fits_anthropic, inlined, strict_for_openai
from turnplan.domain.jsonvalue import dump_json


def with_property(schema, **others):
    return {"type": "object", "properties": {"a": schema}, "required": ["a"], **others}


def test_what_stands_beside_a_reference_is_kept_and_data_is_not_entered():
    data = {"$ref": "#/definitions/a~1b"}
    given = {"allOf": [data], "description": "Mine.", "default": data}
    schema = with_property(given, definitions={"a/b": {"const": 1, "description": "Shared."}})
    assert inlined(schema) == with_property({"enum": [1], "description": "Mine.", "default": data})


def test_a_cycle_ends_and_an_outside_reference_stays():
    tree = with_property({"type": "array", "items": {"$ref": "#"}})
    assert inlined(tree) == with_property({"type": "array", "items": {"type": "object"}})
    for reference in ("other.json#/a", "#/$defs/missing", "#anchor"):
        assert inlined(with_property({"$ref": reference})) == with_property({"$ref": reference})


def test_references_that_double_at_each_level_stay_small():
    levels = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)}
    schema = with_property({"$ref": "#/$defs/0"}, **{"$defs": levels | {"40": {"type": "string"}}})
    assert len(dump_json(inlined(schema))) < 200_000


def test_strict_needs_a_type_everywhere_and_only_keywords_that_openai_takes():
    assert strict_for_openai(with_property({"type": "string"}))["additionalProperties"] is False
    for loose in (
        {},
        True,
        {"type": "array"},
        {"type": "string", "not": {"const": ""}},
        {"$ref": "#", "title": "A"},
    ):
        assert strict_for_openai(with_property(loose)) is None


def test_a_schema_that_extends_others_keeps_the_properties_of_all():
    base = {"$ref": "#/$defs/Base"}
    more = {"properties": {"a": {"minLength": 1}, "b": {"type": "integer"}}, "required": ["b"]}
    definitions = {"$defs": {"Base": with_property({"type": "string"})}}
    both = {"a": {"type": "string", "minLength": 1}, "b": {"type": "integer"}}
    for schema in ({"allOf": [base], **more}, {"allOf": [base, more]}, base | more):
        assert inlined(schema | definitions) == {"type": "object", "properties": both, "required": ["a", "b"]}


def test_anthropic_is_not_given_references_that_its_sdk_would_break():
    named = {"Name": {"type": "string"}}
    assert fits_anthropic(with_property({"$ref": "#/$defs/Name"}, **{"$defs": named}))
    assert not fits_anthropic(with_property({"$ref": "#/definitions/Name"}, definitions=named))
