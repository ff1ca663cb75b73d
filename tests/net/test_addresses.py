"""Judgements alone: nothing here opens a connection."""

import pytest

from batchscraper.net.addresses import AddressGuard, grants_for

PRIVATE = ["127.0.0.2", "10.1.2.3", "192.168.0.1", "100.64.0.1", "::1", "fd12::1"]
NEVER_GRANTED = ["169.254.1.1", "fe80::1", "0.0.0.0", "::", "224.0.0.1", "::ffff:169.254.1.1"]
WRAPPED = ["::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"]


@pytest.mark.parametrize("address", PRIVATE + NEVER_GRANTED + WRAPPED)
def test_private_addresses_are_refused(address):
    assert not AddressGuard().allows(address)


def test_a_list_grants_the_very_address_that_it_names_and_never_a_link_local_one():
    assert [grants_for(address) for address in PRIVATE] == [(address,) for address in PRIVATE]
    assert not any(map(grants_for, [*NEVER_GRANTED, "shop.test", "1.1.1.1"]))
    guard = AddressGuard(["10.1.0.0/16"], grants_for("localhost"))
    found = ["127.0.0.2", "127.0.0.1", "10.1.9.9", "10.2.0.1", "1.1.1.1"]
    assert guard.permitted("shop.test", found) == ["127.0.0.1", "10.1.9.9", "1.1.1.1"]
