"""The page and what it asks for, for its own eyes only."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from flask import Flask, Response, abort, render_template, request
from pydantic import TypeAdapter, ValidationError

from gpvision.data.labels.core import box_pixels
from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.labelling.edits import Edit
from gpvision.labelling.project import Project
from gpvision.labelling.scan_events import Event

_WEB = Path(__file__).with_name("web")
_THUMBNAIL = 160
_EDITS = TypeAdapter(list[Edit])
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(project: Project, token: str, names: Mapping[str, str], close: Callable[[], None]) -> Flask:
    """Every path begins with `token`. `names` are those of the input and the outputs, for the page to show."""
    app = Flask(__name__, static_folder=_WEB, static_url_path=f"/{token}/web", template_folder=_WEB)
    # Another name for this address is how a foreign page would come to share our origin.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=64 * 2**20)
    pool, root = project.pool, f"/{token}"

    @app.before_request
    def refuse_strangers() -> None:
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "same-origin")
        is_own = origin == f"http://{request.host}" or (origin is None and request.method == "GET")
        has_token = secrets.compare_digest(request.path.split("/")[1].encode(), token.encode())
        # A link to the page may be followed from anywhere.
        if not (has_token and is_own and (site in ("same-origin", "none") or request.endpoint == "page")):
            abort(403, "Open the whole address that `gpvision label` printed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(ValidationError)
    def tell(error: Exception) -> tuple[dict[str, str], int]:
        # The page keeps an edit that could not be written, and tries again.
        return {"error": str(error)}, 503 if isinstance(error.__context__, OSError) else 400

    @app.get(f"{root}/")
    def page() -> str:
        numbers = pool.numbers
        is_range = numbers[-1] - numbers[0] + 1 == len(numbers)
        listed = {"first": numbers[0], "count": len(numbers), "numbers": None if is_range else list(numbers)}
        return render_template("page.html", pool=listed | {"noun": pool.noun}, **names)

    @app.get(f"{root}/state")
    def state() -> dict[str, Any]:
        return project.state()

    @app.get(f"{root}/views/<int:number>")
    def view(number: int) -> dict[str, Any]:
        return project.view(number)

    @app.get(f"{root}/pictures/<int:number>")
    def picture(number: int) -> Response:
        pixels = pool.picture(number) if number in pool.numbers else abort(404)
        return _jpeg(_thumbnail(pixels) if "small" in request.args else pixels)

    @app.get(f"{root}/events")
    def events() -> list[dict[str, Any]]:
        return project.listed_events()

    @app.get(f"{root}/events/<int:index>")
    def event_picture(index: int) -> Response:
        number, box = next(iter(event_at(index).boxes.items()))
        margin = round(max(box.width, box.height) / 3) + 4
        return _jpeg(
            _thumbnail(pool.picture(number)[box_pixels((box.x, box.y, box.width, box.height), margin)])
        )

    @app.post(f"{root}/events/<int:index>/reject")
    def reject(index: int) -> dict[str, Any]:
        project.reject(event_at(index))
        return {}

    @app.post(f"{root}/edits")
    def edit() -> dict[str, Any]:
        project.edit(_EDITS.validate_json(request.get_data()))
        return {}

    @app.post(f"{root}/<any(undo, redo):way>")
    def undo(way: str) -> dict[str, Any]:
        return {"number": project.undo(redo=way == "redo")}

    @app.post(f"{root}/close")
    def finish() -> Response:
        project.trainer.wait()
        content = app.json.dumps(project.state()).encode()

        def answer_then_close() -> Iterator[bytes]:
            yield content
            close()

        return Response(
            answer_then_close(), headers={"Content-Length": str(len(content))}, mimetype="application/json"
        )

    def event_at(index: int) -> Event:
        return project.events[index] if index < len(project.events) else abort(404)

    return app


def _thumbnail(pixels: np.ndarray) -> np.ndarray:
    height, width = (max(1, side * _THUMBNAIL // max(pixels.shape[:2])) for side in pixels.shape[:2])
    return resized(pixels, (height, width)) if pixels.size else abort(404)


def _jpeg(pixels: np.ndarray) -> Response:
    sharp = (
        cv2.IMWRITE_JPEG_QUALITY,
        97,
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
    )
    content = cv2.imencode(".jpg", pixels, sharp)[1].tobytes()
    return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
