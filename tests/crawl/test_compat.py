"""The private names of libraries that we use still exist, and only compat.py uses them."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import batchscraper

PACKAGE = Path(batchscraper.__file__).parent
COMPAT = PACKAGE / "crawl" / "compat.py"
LIBRARIES = ("scrapy", "twisted", "scrapy_playwright", "playwright")
STANDARD = {"_asdict", "_exit", "_fields", "_make", "_replace"}  # of NamedTuple and os

HANDLERS = "scrapy.utils._download_handlers"
# Each name's owner. A method or function has its parameters, and an attribute None.
PRIVATE = [
    ("scrapy.core.downloader._idna_patch", "_install_twisted_idna_fallbacks", ""),
    ("scrapy.core.downloader.contextfactory", "_load_context_factory_from_settings", "crawler"),
    ("scrapy.core.engine:ExecutionEngine", "_slot", None),
    ("scrapy.core.scraper:Scraper", "_check_if_closing", "self"),
    ("scrapy.core.scraper:Scraper", "_start_itemproc_nowait", "self item"),
    (HANDLERS, "check_stop_download", "signal crawler request kwargs"),
    (
        HANDLERS,
        "make_response",
        "url status headers body flags certificate ip_address protocol stop_download",
    ),
    ("twisted.protocols.tls:TLSMemoryBIOProtocol", "_lostTLSConnection", None),
    ("twisted.protocols.tls:TLSMemoryBIOProtocol", "_reason", None),
    ("playwright.async_api._context_manager:PlaywrightContextManager", "_client", None),
    ("playwright._impl.out_of_process:PlaywrightClient", "_transport", None),
    ("playwright._impl.transport:PipeTransport", "_proc", None),
]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def names_on_self(cls):
    """What a library's class, with its bases, defines or reads on its instances."""
    bases = [base for base in cls.__mro__ if base.__module__.split(".")[0] in LIBRARIES]
    used = re.findall(r"self\.(\w+)", "".join(map(inspect.getsource, bases)))
    return {*used, *(name for base in bases for name in vars(base))}


def private_names(source, namespace):
    """Those that a module imports, reaches through another object, or inherits."""
    tree = ast.parse(source)
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if parts[0] in LIBRARIES and any(map(is_private, parts)):
                    found.add(parts[-1])
        elif isinstance(node, ast.ClassDef) and (cls := namespace.get(node.name)):
            mentioned = re.findall(r"\b_[a-z]\w*", ast.unparse(node))
            found |= names_on_self(cls) & set(mentioned)
    own = {*re.findall(r"(?:self\.|def |class )(\w+)", source), *STANDARD}
    reached = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return found | set(filter(is_private, reached - own))


def private_names_of(path):
    source = path.read_text("utf-8")
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    return private_names(source, vars(import_module(name)) if "\nclass " in source else {})


@pytest.mark.parametrize(("owner", "name", "parameters"), PRIVATE)
def test_a_private_name_is_still_there(owner, name, parameters):
    owner = resolve_name(owner)
    if parameters is not None:
        assert list(inspect.signature(getattr(owner, name)).parameters) == parameters.split()
    if inspect.isclass(owner):
        # An override that the library no longer calls would be ignored without an error.
        assert name in names_on_self(owner)
    else:
        assert hasattr(owner, name)


def test_every_private_name_in_compat_is_listed_above():
    assert private_names_of(COMPAT) == {name for _, name, _ in PRIVATE}


def test_no_other_module_uses_a_private_name():
    # Only crawl may import the libraries, which import-linter checks.
    others = set((PACKAGE / "crawl").rglob("*.py")) - {COMPAT}
    assert {path.name: names for path in others if (names := private_names_of(path))} == {}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from twisted.web._newclient import Request", "Request"),
        ("import twisted.web._newclient", "_newclient"),
        ("def closing(engine): return engine._slot.closing", "_slot"),
        ("class Feeds(FeedExporter):\n def _close_slot(self): pass", "_close_slot"),
    ],
)
def test_the_check_sees_each_kind_of_use(source, name):
    namespace = {"FeedExporter": resolve_name("scrapy.extensions.feedexport:FeedExporter")}
    exec(source, namespace)
    assert private_names(source, namespace) == {name}
