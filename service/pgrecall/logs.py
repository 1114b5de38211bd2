"""Logging that never holds a key or memory text: lines for people, or JSON for collectors."""

import json
import logging
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass
class Request:
    """What is known so far of the request being answered."""

    id: str
    operation: str
    agent: str | None = None
    outcome: str = "ok"
    reason: str | None = None


current_request: ContextVar[Request | None] = ContextVar("current_request", default=None)


def configure_logging(level: str = "warning", *, as_json: bool = False) -> None:
    """Libraries stay at warnings, since below that they log what they are sent."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Text())
    ours = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=max(ours, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger("pgrecall").setLevel(ours)
    logging.captureWarnings(True)


def log_unexpected(logger: logging.Logger, error: BaseException) -> None:
    logger.error("Unexpected %s", _raised(error))


def _raised(error: BaseException) -> str:
    """What was raised and where. The exception's own message is left out: it may quote a value."""
    where = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(getattr(error, 'orig', error)).__name__}\n{where}"


def _message(record: logging.LogRecord) -> str:
    error = record.exc_info[1] if record.exc_info else None
    return f"{record.getMessage()}: {_raised(error)}" if error else record.getMessage()


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = current_request.get()
        return f"{self.formatTime(record)} {record.levelname} {f'[{request.id}] ' if request else ''}{_message(record)}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = current_request.get()
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            "request_id": request and request.id,
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None})
