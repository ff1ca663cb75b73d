"""A client for one Scrapyd server: its JSON API and the files that it serves."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth
from requests.utils import get_netrc_auth

from batchscraper.export.atomic import replacing
from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target, without_credentials
from batchscraper.net.issuers import system_context

_CONNECT_SECONDS = 5
_READ_SECONDS = 20
# Scrapyd starts the egg once, to list its spiders, before it answers an upload.
_UPLOAD_SECONDS = 300
_USERNAME = "batchscraper"


class NodeError(Exception):
    """A node refused a request. The message is worded to follow the node's address."""


class NoAnswerError(NodeError):
    """A node did not answer, and may be back in a moment."""


class _TrustingAdapter(HTTPAdapter):
    """Trusts the roots that the other clients do; requests would take one file alone."""

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, ssl_context=system_context(), **options)


class Node:
    """One Scrapyd server, with the login for it."""

    def __init__(self, url: str) -> None:
        self.url = without_credentials(url).rstrip("/")
        self._login = _login(url)

    def __str__(self) -> str:
        return self.url

    def live_jobs(self, project: str) -> set[str]:
        """Pending and running jobs. It lists all projects, as an unknown one is an error."""
        jobs = self._call("GET", "listjobs.json")
        return {job["id"] for job in jobs["pending"] + jobs["running"] if job["project"] == project}

    def upload(self, project: str, version: str, egg: IO[bytes]) -> None:
        egg.seek(0)
        fields = {"project": project, "version": version}
        files = {"egg": ("project.egg", egg)}
        self._call("POST", "addversion.json", _UPLOAD_SECONDS, data=fields, files=files)

    def schedule(self, project: str, spider: str, job: str, **arguments: str) -> None:
        fields = {"project": project, "spider": spider, "jobid": job, **arguments}
        self._call("POST", "schedule.json", data=fields)

    def cancel(self, project: str, job: str) -> None:
        self._call("POST", "cancel.json", data={"project": project, "job": job})

    def has(self, project: str) -> bool:
        return project in self._call("GET", "listprojects.json")["projects"]

    def delete(self, project: str) -> None:
        self._call("POST", "delproject.json", data={"project": project})

    def read_json(self, path: str) -> Any:
        """None if there is no such file."""
        with self._request("GET", path, may_miss=True) as response:
            try:
                return response.json() if response.ok else None
            except requests.JSONDecodeError:
                # Twisted measures a file before it opens it, so it cuts one that has just grown.
                raise NoAnswerError(f"sent only part of {path}") from None

    def last_error(self, log: str) -> str | None:
        """From a job's log, which is read whole: Twisted fails on a range longer than the file."""
        error = None
        with self._request("GET", log, may_miss=True, stream=True) as response:
            for line in response.iter_lines(2**16) if response.ok else ():
                if b"Error: " in line:
                    error = line.partition(b"Error: ")[2].decode(errors="replace")[:300]
        return error

    def download(self, path: str, to: Path) -> None:
        with self._request("GET", path, stream=True) as response, replacing(to) as file:
            for block in response.iter_content(2**20):
                file.write(block)

    def _call(self, method: str, path: str, seconds: float = _READ_SECONDS, **more: Any) -> Any:
        with self._request(method, path, seconds, **more) as response:
            answer = response.json()
        if not isinstance(answer, dict) or "status" not in answer:
            raise NodeError("is not a Scrapyd server")
        if answer["status"] != "ok":
            # When an egg cannot start, the message is a whole traceback.
            cause = str(answer.get("message")).strip().rpartition("\n")[2]
            raise NodeError(f"refused {path}: {cause[:300]}")
        return answer

    @contextmanager
    def _request(
        self,
        method: str,
        path: str,
        seconds: float = _READ_SECONDS,
        may_miss: bool = False,
        **more: Any,
    ) -> Iterator[requests.Response]:
        with requests.Session() as session:
            # HTTP_PROXY is the way to the sites. The nodes' password must not go through it.
            session.trust_env = False
            session.auth = self._login
            if self.url.startswith("https:"):
                session.mount("https://", _TrustingAdapter())
            try:
                with session.request(
                    method,
                    f"{self.url}/{path}",
                    timeout=(_CONNECT_SECONDS, seconds),
                    allow_redirects=False,
                    **more,
                ) as response:
                    if not (may_miss and response.status_code == 404):
                        _check_status(response.status_code, path)
                    yield response
            except requests.JSONDecodeError:
                raise NodeError("is not a Scrapyd server") from None
            except requests.exceptions.SSLError:
                raise NodeError("could not be verified over TLS") from None
            except requests.RequestException:
                raise NoAnswerError("does not answer") from None


def nodes_at(addresses: str) -> list[Node]:
    """The distinct nodes of --nodes. A bad address is not shown: it may be half of a password."""
    nodes = {}
    for position, address in enumerate(addresses.replace(",", " ").split(), 1):
        try:
            node = Node(parse_target(address if "://" in address else f"http://{address}").url)
        except PageError:
            raise InputError(
                f"Bad node {position} of --nodes: write it as http://HOST:PORT, with the password "
                "in SCRAPYD_PASSWORD."
            ) from None
        nodes[node.url] = node
    return list(nodes.values())


def _check_status(status: int, path: str) -> None:
    if status == 401:
        raise NodeError("refused the login; set SCRAPYD_USERNAME and SCRAPYD_PASSWORD")
    if status >= 300:
        raise (NoAnswerError if status >= 500 else NodeError)(f"answered {path} with {status}")


def _login(url: str) -> HTTPBasicAuth | None:
    """From the address, else from the variables that Scrapyd itself reads, else from .netrc."""
    parts = urlsplit(url)
    if parts.password:
        login = unquote(parts.username or ""), unquote(parts.password)
    elif password := os.environ.get("SCRAPYD_PASSWORD"):
        login = unquote(parts.username or "") or os.getenv("SCRAPYD_USERNAME", _USERNAME), password
    elif stored := get_netrc_auth(url):
        login = stored
    else:
        return None
    return HTTPBasicAuth(login[0].encode(), login[1].encode())  # as text, it would be Latin-1
