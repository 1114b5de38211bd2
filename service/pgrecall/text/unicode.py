"""Makes text from outside valid Unicode. JSON and YAML can escape half an emoji, which UTF-8 cannot encode."""


def well_formed(text: str) -> str:
    """With each pair of surrogates joined, and U+FFFD for a lone one."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def storable(text: str) -> str:
    """Postgres cannot store NUL either."""
    return well_formed(text).replace("\0", "\ufffd")
