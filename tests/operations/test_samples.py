import gzip
import re
from pathlib import Path

import pytest

from batchscraper.contracts import contract_from_declaration, load_contract
from batchscraper.model.capture import Capture
from batchscraper.model.errors import InputError
from batchscraper.operations.samples import replay_samples, samples_folder, save_sample
from batchscraper.operations.trial import capture_of_file, try_contract, write_starter

PAGE = f'<h1>Kettle</h1><p class="price">€24</p><b>€30</b><p>{"It boils water well. " * 20}</p>'
HEADERS = {"content-type": "text/html; charset=utf-8", "set-cookie": "id=secret"}
URL = "https://shop.example/../a?b=ü"
CAPTURE = Capture(URL, URL, 200, HEADERS, gzip.compress(PAGE.encode()), "gzip", [], 1e9 + 0.12345)


def priced(selector):
    fields = {"price": {"css": selector, "type": "price"}}
    return contract_from_declaration({"max_age": 60, "fields": fields})


def test_the_shipped_product_samples_pass():
    replays = replay_samples(load_contract("product"), "product")
    assert len(replays) >= 20
    assert {replay.name: replay.differences for replay in replays if replay.differences} == {}


def test_a_saved_sample_passes_until_the_contract_changes(tmp_path):
    reference = str(tmp_path / "shop.toml")
    path = save_sample(samples_folder(reference), priced(".price"), CAPTURE)
    assert path.parent == tmp_path / "shop.samples"
    assert b"secret" not in path.read_bytes()

    def differences(selector):
        [replay] = replay_samples(priced(selector), reference)
        return replay.differences

    assert differences(".price") == []
    assert differences("b") == [("data.price", 24, 30)]
    assert ("status", "success", "invalid") in differences(".gone")
    save_sample(path.parent, priced("b"), CAPTURE)
    assert differences("b") == []


def test_missing_and_damaged_samples_are_errors(tmp_path):
    with pytest.raises(InputError, match="no samples"):
        replay_samples(priced("b"), "shop.toml", tmp_path)
    path = save_sample(tmp_path, priced("b"), CAPTURE)
    path.write_text("{", encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(path.name)):
        replay_samples(priced("b"), "shop.toml", tmp_path)


def test_the_starter_works_on_a_saved_page_and_replaces_nothing(tmp_path):
    starter, page = tmp_path / "shop.toml", tmp_path / "my page.html"
    write_starter(starter)
    page.write_text(PAGE, encoding="utf-8")
    trial = try_contract(load_contract(str(starter)), capture_of_file(page))
    assert (trial.outcome.status, trial.data) == ("success", {"title": "Kettle", "price": 24})
    assert trial.sources == {"title": "css h1", "price": "css .price"}
    assert try_contract(load_contract("product"), capture_of_file(page)).errors == []
    with pytest.raises(InputError, match="there already"):
        write_starter(starter)


def test_the_starters_examples_load_when_uncommented(tmp_path):
    starter = tmp_path / "shop.toml"
    write_starter(starter)
    text = re.sub(r"(?m)^# (?=\w+ = |\[)", "", starter.read_text(encoding="utf-8"))
    starter.write_text(text, encoding="utf-8")
    assert {"gtin", "rating", "reviews"} <= set(load_contract(str(starter)).fields)


def test_a_trial_lists_the_violations():
    trial = try_contract(priced(".gone"), CAPTURE)
    assert [note["path"] for note in trial.errors] == ["price", "observed_at"]


def test_a_missing_page_is_an_input_error():
    with pytest.raises(InputError, match="Cannot read"):
        capture_of_file(Path("no such page.html"))
