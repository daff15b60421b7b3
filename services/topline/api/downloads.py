"""Files for the browser to save."""

import re
from urllib.parse import quote

from fastapi import Response


def download(content: bytes, media_type: str, title: str, ending: str) -> Response:
    """The file is named after `title`, of which only letters, digits and dashes are kept."""
    stem = "-".join(re.findall(r"[^\W_]+", title))[:80] or "topline"
    name = f"{stem}.{ending}"
    plain = name if name.isascii() else f"topline.{ending}"
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type=media_type)
