"""The first page, with its batches, and the two steps that start one: check a list, then run it."""

import asyncio
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from batchscraper.contracts.inputs import check_columns
from batchscraper.crawl.browser.discovery import find_browser
from batchscraper.lists.limits import ListError
from batchscraper.lists.url_column import UnclearColumn
from batchscraper.model.errors import InputError
from batchscraper.operations.served import batches
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.preview import Preview, preview
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.operations.served.submit import submit
from batchscraper.service import params
from batchscraper.service.api.access import MAX_BODY_BYTES
from batchscraper.service.api.context import Served
from batchscraper.service.dashboard.drafts import Draft, Drafts
from batchscraper.service.dashboard.figures import figures_of
from batchscraper.service.dashboard.pages import form_of, page_router, redirect, render

_BATCHES_PER_PAGE = 20
_MAX_NAME = 200
_LANES = {
    "auto": "auto: a browser only if needed",
    "http": "http: fastest, runs no scripts",
    "browser": "browser: renders every page",
}

router = page_router()


@router.get("/")
async def home(
    request: Request, served: Served, before: params.Cursor = 0, edit: str = "", url: str = ""
) -> Response:
    draft = _drafts(request).get(edit) if edit else Draft(url.encode(), "")
    return await _home(request, served, before, "" if draft.file_name else draft.content.decode())


@router.post("/lists")
async def add_list(request: Request, served: Served) -> Response:
    try:
        async with request.form(max_files=1, max_fields=5, max_part_size=MAX_BODY_BYTES) as form:
            text, file = str(form.get("list", "")), form.get("file")
            draft = Draft(text.encode(errors="replace"), "")
            if isinstance(file, UploadFile) and file.filename:
                draft = Draft(await file.read(), file.filename[-_MAX_NAME:])
    except HTTPException:
        too_large = f"A list may have {MAX_BODY_BYTES // 10**6} MB here."
        return await _home(request, served, errors={"file": too_large})
    field, error = "file" if draft.file_name else "list", None
    if draft.file_name and text.strip():
        error = "There is both a pasted list and a file. Give only one of them."
    elif not draft.file_name and not text.strip():
        error = "Paste a list here, or choose a file."
    else:
        try:
            await asyncio.to_thread(preview, served.policy, *draft, None)
        except UnclearColumn:
            pass  # the next page asks
        except ListError as cause:
            error = f"This list cannot be read: {cause}."
    if error:
        return await _home(request, served, text=text, errors={field: error})
    return redirect(f"/lists/{_drafts(request).add(draft)}")


@router.get("/lists/{name}")
async def check_list(request: Request, served: Served, name: str) -> Response:
    file_name = _drafts(request).get(name).file_name
    form = {"name": PurePath(file_name).stem, "lane": served.policy.options.lane, "force": "on"}
    given = dict(request.query_params)
    return (await _checked(request, served.policy, name, given if "lane" in given else form))[1]


@router.post("/lists/{name}")
async def start_batch(request: Request, served: Served, name: str) -> Response:
    form = await form_of(request)
    found, page = await _checked(request, served.policy, name, form)
    if not found:
        return page
    if errors := _errors(served.policy, form, found):
        return (await _checked(request, served.policy, name, form, errors))[1]
    options: dict[str, Any] = {"lane": form["lane"]}
    if "screenshots" in form:
        options["formats"] = ["markdown", "screenshot"]
    title = form.get("name", "").strip()[:_MAX_NAME] or _name_by_host(found)
    wanted = SubmitRequest(found.items, form.get("contract"), options, title, "force" in form)
    receipt = await served.call(submit, served.policy, wanted)
    return redirect(f"/batches/{receipt.batch.uid}")


async def _home(
    request: Request,
    served: Served,
    before: int = 0,
    text: str = "",
    errors: Mapping[str, str] | None = None,
) -> Response:
    found = await served.call(batches.newest_stored, before or None, _BATCHES_PER_PAGE + 1)
    shown = found[:_BATCHES_PER_PAGE]
    statuses = await asyncio.gather(*map(figures_of(request).status, shown))
    return render(
        request,
        "home.html",
        422 if errors else 200,
        batches=list(zip(shown, statuses, strict=True)),
        before=before,
        older=shown[-1].id if found != shown else None,
        text=text,
        errors=errors or {},
        max_bytes=MAX_BODY_BYTES,
    )


async def _checked(
    request: Request,
    policy: Policy,
    name: str,
    form: Mapping[str, str],
    errors: Mapping[str, str] | None = None,
) -> tuple[Preview | None, Response]:
    """What the list holds if it can be read, and the page that shows that with the form."""
    draft, errors, found = _drafts(request).get(name), dict(errors or {}), None
    column = form.get("url_column") or None
    choices = [column] if column else []
    try:
        found = await asyncio.to_thread(preview, policy, *draft, column)
        # A sheet's name stays before its columns.
        sheet = "".join((column or "").rpartition("!")[:2]) * (column not in found.layout.names)
        choices = [sheet + each for each in found.layout.names]
        column = sheet + (found.layout.url_column or "")
    except UnclearColumn as error:
        errors["url_column"] = f"Choose where the URLs are: {error.cause}."
        choices = list(error.choices)
    except ListError as error:
        errors["url_column"] = f"This list cannot be read: {error}."
    return found, render(
        request,
        "check.html",
        422 if errors and request.method == "POST" else 200,
        draft=name,
        file_name=draft.file_name,
        found=found,
        form=form,
        errors=errors,
        column=column,
        choices=choices,
        contracts=policy.contracts,
        lanes=_LANES,
        max_age=policy.options.max_age,
    )


def _errors(policy: Policy, form: Mapping[str, str], found: Preview) -> dict[str, str]:
    errors, lane = {}, form.get("lane")
    try:
        check_columns(policy.contract(form.get("contract")).input_columns, found.columns)
    except InputError as error:
        errors["contract"] = str(error)
    if lane not in _LANES:
        errors["lane"] = "Choose one of these lanes."
    elif lane == "http" and "screenshots" in form:
        errors["lane"] = "Screenshots need a browser. Choose another lane, or take none."
    elif (lane == "browser" or "screenshots" in form) and not find_browser():
        errors["lane"] = "The service's machine has no Chrome or Chromium to render pages with."
    return errors


def _name_by_host(found: Preview) -> str:
    totals = found.totals
    others = f" and {totals.hosts - 1:,} more" if totals.hosts > 1 else ""
    return f"{totals.busiest_host}{others}" if totals.busiest_host else "Pasted list"


def _drafts(request: Request) -> Drafts:
    drafts: Drafts = request.app.state.drafts
    return drafts
