"""Serving a page. Templates escape every value, and the policy runs no script but our files."""

from fastapi.responses import HTMLResponse

from topline.templates import templates_beside

POLICY = "; ".join(
    (
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "connect-src 'self'",
        "img-src 'self' blob:",
        "media-src 'self' blob:",
        "form-action 'self'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",  # so that assigning to innerHTML throws
        "trusted-types 'none'",
    )
)
_TEMPLATES = templates_beside(__file__)


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status, headers)
