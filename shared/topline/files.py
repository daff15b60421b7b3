"""Writing files so that a reader sees the old content or the new, never a part."""

import secrets
import shutil
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step. A link is followed, and an existing file keeps its mode."""
    if path.is_symlink():
        path = path.resolve()
    draft = path.with_name(f".topline-{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
