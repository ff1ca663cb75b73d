"""Signing in with the service's key, and out again."""

import re

from fastapi import Request, Response

from batchscraper.service.dashboard.pages import form_of, page_router, redirect, render
from batchscraper.service.dashboard.sessions import sessions_of

_OWN_PAGE = re.compile(r"/(?:batches|lists)/[ -~]*")

router = page_router()


@router.get("/sign-in")
async def key_form(request: Request, next: str = "/") -> Response:
    if sessions_of(request).has(request):
        return redirect(_own(next))
    return render(request, "sign_in.html", next=_own(next), is_wrong=False)


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    form, sessions = await form_of(request), sessions_of(request)
    target = _own(form.get("next", "/"))
    if not sessions.is_key(form.get("key", "")):
        return render(request, "sign_in.html", 403, next=target, is_wrong=True)
    sessions.begin(request, response := redirect(target))
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    sessions_of(request).end(request, response := redirect("/sign-in"))
    return response


def _own(target: str) -> str:
    """A link must not send the user to another site once they have signed in."""
    return target if _OWN_PAGE.fullmatch(target) else "/"
