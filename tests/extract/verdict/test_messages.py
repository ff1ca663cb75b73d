import pytest

JSON, TEXT, XML = "application/json", "text/plain", "application/xml"


@pytest.mark.parametrize(
    ("type", "body", "reason"),
    [
        (TEXT, "Not Found", "soft_404"),
        (TEXT, "404 page not found\n", "soft_404"),
        (TEXT, "Too many requests", "rate_limit"),
        (TEXT, "Forbidden", "access_denied"),
        (TEXT, "no healthy upstream", "maintenance"),
        (TEXT, "upstream error 17", "maintenance"),
        (JSON, '{"message": "Not Found"}', "soft_404"),
        (JSON, '{"error": "rate_limit_exceeded", "retry_after": 30}', "rate_limit"),
        (JSON, '{"error": {"code": 403, "message": "Nope"}, "data": null}', "access_denied"),
        (JSON, '{"success": false, "msg": "unknown colour"}', "http_error"),
        (
            XML,
            "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>",
            "access_denied",
        ),
        (TEXT, "ok", None),
        (TEXT, "Version 2 fixes an error in the date parser.", None),
        (TEXT, "User-agent: *\nDisallow: /forbidden\n", None),
        (TEXT, "09:00 GET /a 404 Not Found\n" * 100, None),
        (JSON, '{"status": "ok", "code": 200, "error": null}', None),
        (JSON, '{"id": 404, "title": "Not Found"}', None),
        (JSON, '{"title": "Blue mug", "code": 404, "type": "cup"}', None),
        (JSON, '{"errors": ["no price"], "data": {"name": "Mug"}}', None),
        (JSON, '["Not Found"]', None),
        (XML, "<errors-by-day><day>3</day></errors-by-day>", None),
    ],
)
def test_a_short_error_message_is_no_success(verdict, type, body, reason):
    assert verdict(body, type=type).reason == reason
