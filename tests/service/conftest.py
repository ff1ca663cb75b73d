from contextlib import ExitStack, closing

import pytest

from tests.service.serving import Receiver, Service, allowed_address

HEADING = 'name = "heading"\n[fields.heading]\ncss = "h1"\nrequired = true\n'


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared by the tests that leave it running. It must never log a crash."""
    home = tmp_path_factory.mktemp("service")
    (home / "heading.toml").write_text(HEADING)
    with closing(Service(home / "out", "--contract", home / "heading.toml")) as service:
        yield service
    assert "Traceback" not in service.log
    assert "crawler ended" not in service.log


@pytest.fixture
def new_service(tmp_path):
    """Services of the test's own, all on one folder."""
    with ExitStack() as stack:
        yield lambda *flags, **how: stack.enter_context(
            closing(Service(tmp_path / "out", *flags, **how))
        )


@pytest.fixture
def site(new_site):
    return new_site(address=allowed_address())


@pytest.fixture
def receiver():
    with closing(Receiver(allowed_address())) as receiver:
        yield receiver
