"""What the routes of studies and of the game share: sounds, and statuses for refusals."""

from collections.abc import AsyncIterator
from math import ceil

from fastapi import Depends, HTTPException, Response

from topline.api.replies import PRIVATE
from topline.study import refusals


def sound(audio: bytes) -> Response:
    """With no name, tag or date, so that every clip of one length has the same headers."""
    return Response(audio, headers=PRIVATE, media_type="audio/mpeg")


async def _refusing() -> AsyncIterator[None]:
    try:
        yield
    except refusals.TooSoonError as error:
        raise HTTPException(409, error.message, {"Retry-After": str(ceil(error.seconds))}) from None
    except refusals.ConflictError as error:
        raise HTTPException(409, error.message) from None
    except refusals.MissingError as error:
        raise HTTPException(404, error.message) from None
    except refusals.ForbiddenError as error:
        raise HTTPException(403, error.message) from None
    except refusals.UnavailableError as error:
        raise HTTPException(503, error.message, {"Retry-After": "2"}) from None


REFUSING = Depends(_refusing)
