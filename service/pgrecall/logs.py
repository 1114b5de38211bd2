"""Logging that never holds a key or memory text."""

import logging
import traceback


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")


def log_unexpected(logger: logging.Logger, error: BaseException) -> None:
    """Says what was raised and where. The exception's own message is left out: it may quote a value."""
    where = "".join(traceback.format_tb(error.__traceback__))
    logger.error("Unexpected %s\n%s", type(getattr(error, "orig", error)).__name__, where)
