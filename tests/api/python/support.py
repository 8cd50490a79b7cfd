import dataclasses


def assert_is(result, json, unpromised=()):
    """The same names and values. A field that this JSON lacks has its default."""
    if dataclasses.is_dataclass(result):
        fields = {each.name: each for each in dataclasses.fields(result)}
        assert json.keys() - fields.keys() == set(unpromised)
        for name, field in fields.items():
            if name in json:
                assert_is(getattr(result, name), json[name])
            else:
                assert getattr(result, name) == field.default
    elif isinstance(json, dict):
        assert result.keys() == json.keys()
        for name in json:
            assert_is(result[name], json[name])
    elif isinstance(json, list):
        assert isinstance(result, tuple)
        for pair in zip(result, json, strict=True):
            assert_is(*pair)
    else:
        assert (result, type(result)) == (json, type(json))
