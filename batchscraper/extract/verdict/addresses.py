"""What the listed address and the end of its redirects say about a page."""

import re
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.model.capture import Capture

_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cfm|cgi|do|action|srf)$")
_NOT_PATH = re.compile(r"[?#].*|[-_]")
_LANGUAGES = (
    "ar|bg|br|ca|cn|cs|da|de|el|en|es|et|eu|fa|fi|fr|gb|he|hi|hr|hu|id|in|it|ja|jp|ko|kr|lt|lv|"
    "nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|th|tr|uk|us|vi|zh|at|au|be|ch|cz|dk|ie|mx|nz|se|tw|ua"
)
_LOCALE = re.compile(
    rf"(?:{_LANGUAGES})(?:[-_][a-z]{{2,4}})?|index|default|home(?:page)?|start|main|welcome"
)
_INCIDENTAL = re.compile(
    r"utm_\w+|\w*clid|ref\w*|from|src|source|lang\w*|locale|hl|gl|country|currency|redirect\w*"
    r"|error|notfound|msg|\w*sess\w*|sid|_\w*"
)
_RETURN = re.compile(r"next|continue|dest\w*|goto|service|\w*(?:return|redirect|callback)\w*")
_IDENTIFIER = re.compile(r"p|\w*id|page|sku|product|article|item")

# Path segments and first host labels, without their hyphens and underscores.
_LOGIN = re.compile(
    r"(?:wp|user|member|customer|account|service|client|admin|j)?(?:log[io]n|sign[io]n)(?:page|form)?"
    r"|sso|saml2?|o?auth2?|authorize|authenticate|authwall|idp|adfs|passport|anmeld(?:en|ung)"
    r"|connexion|iniciarsesion|entrar|accedi|inloggen|logowanie|loggain|giris|sessions?new"
)
_ENROLMENT = re.compile(
    r"regist\w+|signup|join|createaccount|inscription|\w*password\w*|log(?:out|off)|signout|wpadmin"
)
_CONSENT = re.compile(
    r"(?:collect|cookie|gdpr)?consent|cookiewall|privacygate|myprivacy|guce|zustimmung|age(?:gate|check|verification)"
)
_POLICY = re.compile(r"cookie|privacy|consent|gdpr|datenschutz|confidentialit|privacidad")
_DESTINATIONS = (
    ("login_wall", _LOGIN),
    ("consent_wall", _CONSENT),
    ("soft_404", re.compile(r"(?:error|page)?(?:404|notfound)(?:error|page|notfound)?")),
    ("captcha", re.compile(r"(?:show|x|validate)?captcha")),
    ("access_denied", re.compile(r"accessdenied|forbidden|blocked|(?:error)?403")),
    (
        "region_block",
        re.compile(
            r"geo(?:block|restrict)\w*|\w*unavailableinregion|unsupported(?:country|region)"
        ),
    ),
    ("maintenance", re.compile(r"maintenance(?:page|mode)?")),
    ("parked", re.compile(r"suspendedpage|defaultwebpage|lander")),
    ("paywall", re.compile(r"paywall|subscribe")),
)


def is_locale(segment: str) -> bool:
    """Whether a path segment names a language or a country, or the site's start."""
    return bool(_LOCALE.fullmatch(segment))


def leads_home(link: str, host: str) -> bool:
    """Whether a link goes to the site's home page, or back to where the visitor came from."""
    path = re.sub(r"^(?:https?:)?//(?:www\.)?", "", link[:300].lower()).removeprefix(host)
    segments = [_EXTENSION.sub("", s) for s in path.partition("?")[0].split("/") if s]
    at_root = path.startswith("/") or (bool(link) and not path)
    is_language = len(segments) == 1 and len(segments[0]) == 2 and segments[0].isalpha()
    is_home = at_root and (is_language or all(map(_LOCALE.fullmatch, segments)))
    return is_home or "history." in path


def names_login(link: str) -> bool:
    """Whether the target of a link or form, which may be no valid URL, is a login."""
    segments = _NOT_PATH.sub("", link[:300].lower()).split("/")[-3:]
    return any(_LOGIN.fullmatch(_EXTENSION.sub("", segment)) for segment in segments)


class Address:
    """A URL, split into the parts that the rules compare."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url.lower())
        self.host = (parts.hostname or "").removeprefix("www.")
        self.path = unquote(parts.path)
        self._url = url
        self.query = parse_qsl(parts.query, keep_blank_values=True)
        route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
        segments = f"{self.path}/{route.lstrip('!')}".split("/")
        self.segments = [_EXTENSION.sub("", s.partition(";")[0]) for s in segments if s]

    @property
    def shown(self) -> str:
        """Without the query, which may hold tokens."""
        parts = urlsplit(self._url)
        return quoted(parts.netloc.rpartition("@")[2] + parts.path)

    @cached_property
    def names(self) -> list[str]:
        """The subdomain and the last segments, which say what kind of page this is."""
        last = [re.sub(r"[-_]", "", segment) for segment in self.segments[-3:]]
        subdomain = self.host.split(".")[:-2][:1]
        return [*subdomain, *last, "".join(last[-2:])]

    def is_named(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, self.names))

    @property
    def is_root(self) -> bool:
        return all(map(_LOCALE.fullmatch, self.segments))


class Route:
    """From the address that the list asked for to the one that answered."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self.redirected = capture.final_url != capture.url

    @cached_property
    def asked(self) -> Address:
        return Address(self._capture.url)

    @cached_property
    def final(self) -> Address:
        return Address(self._capture.final_url) if self.redirected else self.asked

    @property
    def moved(self) -> bool:
        if not self.redirected:
            return False
        return (self.asked.host, self.asked.segments) != (self.final.host, self.final.segments)

    @property
    def led_elsewhere(self) -> bool:
        """A page that keeps its name has only moved, be it under /auth/ or /subscribe/."""
        if not self.moved:
            return False
        name = "".join(self.asked.segments[-1:])
        return not (name and "".join(self.final.segments[-1:]).startswith(name))

    @property
    def asks_for_login(self) -> bool:
        asked = self.asked
        return (
            asked.is_named(_LOGIN)
            or asked.is_named(_ENROLMENT)
            or (asked.is_root and asked.host.startswith(("accounts.", "id.")))
            or any(
                _LOGIN.fullmatch(value.rpartition("/")[2].rpartition(":")[2])
                for _, value in asked.query
            )
        )

    @property
    def asks_for_policy(self) -> bool:
        return bool(_POLICY.search(self.asked.path)) and not self.moved

    @property
    def means_to_return(self) -> bool:
        """Whether the final address carries a way back, as detours do."""
        return any(_RETURN.fullmatch(name) for name, _ in self.final.query)

    @cached_property
    def detour(self) -> Finding | None:
        """A redirect to an address that names a wall."""
        if self.led_elsewhere:
            for kind, pattern in _DESTINATIONS:
                if self.final.is_named(pattern) and not self.asked.is_named(pattern):
                    return Finding(kind, f"it redirected to {self.final.shown}")
        return None

    def bounce(self) -> Finding | None:
        """A deep link that ended on a home page."""
        if not self.redirected:
            return None
        asked, final = self.asked, self.final
        if not final.is_root or not all(_INCIDENTAL.fullmatch(name) for name, _ in final.query):
            return None
        keys = [name for name, _ in asked.query if not _INCIDENTAL.fullmatch(name)]
        if asked.is_root and not any(map(_IDENTIFIER.fullmatch, keys)):
            return None
        if asked.host != final.host:
            # A short link, a tracking link, or a section that has moved to a host of its own.
            same_site = asked.host.endswith(f".{final.host}") or final.host.endswith(
                f".{asked.host}"
            )
            if len(asked.segments) <= 1 and not same_site:
                return None
            names = [*asked.segments[-1:], *(value for _, value in asked.query)]
            if any(name == final.host.partition(".")[0] or final.host in name for name in names):
                return None
        return Finding("redirected_away", f"a redirect to the home page {final.shown}")
