import pytest

from batchscraper.lists.source import open_list
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options


@pytest.fixture
def read(tmp_path):
    """The entries of a file with this content."""

    def read(content, name="list.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_list(Options(urls=str(path), **options)) as urls:
            return list(urls)

    return read


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal
