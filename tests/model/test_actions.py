import pytest

from batchscraper.contracts import contract_from_declaration, load_contract
from batchscraper.model.errors import CommandError, InputError
from batchscraper.model.options import Options
from batchscraper.model.secrets import require_secrets, storable

FILL = {"type": "fill_input", "selector": "#q", "value": "hunter2"}


@pytest.mark.parametrize(
    ("actions", "said"),
    [
        ("[{'value': 'hunter2'}]", "write a JSON list"),
        (FILL, "write a JSON list"),
        ([FILL, {"type": "click"}], "step 2, selector"),
        ([FILL, {"type": "execute_js"}], "step 2"),
        ([FILL | {"script": "x"}], "step 1, script"),
        ([{"type": "scroll", "repeat": 101}], "step 1, repeat"),
        ([FILL] * 51, "50 steps"),
        ([{"type": "wait", "milliseconds": 40_000}] * 2, "add up"),
    ],
)
def test_a_bad_step_is_named_without_any_value(actions, said):
    with pytest.raises(InputError, match=said) as error:
        Options.parse({"actions": actions})
    assert "hunter2" not in str(error.value)


def test_a_batch_that_filled_values_needs_them_again():
    options = Options.parse({"actions": [FILL]})
    stored, withheld = storable(options)
    assert "hunter2" not in f"{stored}{withheld}{options}"
    require_secrets(withheld, options)
    with pytest.raises(InputError, match="actions"):
        require_secrets(withheld, Options.parse(stored))


def test_a_contract_holds_no_filled_value():
    with pytest.raises(CommandError, match="a filled value is a secret"):
        contract_from_declaration({"extends": "article", "actions": [FILL]})


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ('sites."a.test".', "hunter2", "name an environment variable"),
        ('sites."a.test".', "$HOME", "name an environment variable"),
        ("", "$BATCHSCRAPER_FILL_A", "under its site"),
    ],
)
def test_a_contract_fills_only_its_own_variables_on_a_named_site(tmp_path, place, value, message):
    step = f'{{type = "fill_input", selector = "#q", value = "{value}"}}'
    (tmp_path / "a.toml").write_text(f'fields.heading = "h1"\n{place}actions = [{step}]')
    with pytest.raises(InputError, match=message):
        load_contract(str(tmp_path / "a.toml"))


def test_a_callers_contract_names_no_variable():
    sites = {"a.test": {"actions": [FILL | {"value": "$BATCHSCRAPER_FILL_A"}]}}
    with pytest.raises(InputError, match="request's actions"):
        contract_from_declaration({"fields": {"heading": "h1"}, "sites": sites})
