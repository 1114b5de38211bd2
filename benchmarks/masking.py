"""Measures masking. After changing a rule because of a line that it missed, write new lines to measure it.

python -m benchmarks.masking text [--show] PATH...   what is masked in files or folders of ordinary text
python -m benchmarks.masking lines [--show] FILE     misses and false masks, in lines whose secrets are ⟦marked⟧
python -m benchmarks.masking speed
"""

import gzip
import json
import re
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import process_time

import click

from pgrecall.text.secrets import MASK, masked

_TEXT = {".md", ".rst", ".txt", ".py", ".js", ".ts", ".json", ".jsonl", ".gz"}
_MARKED = re.compile("⟦(.*?)⟧")
_REPEATED = (
    "The kayak is in the garage. ",
    "password is ",
    "password=a1",
    "4111 ",
    "://a:",
    "mysql ",
    "sk-",
    "token: a1b2c3d4 ",
)

main = click.Group()
show_option = click.option("--show", is_flag=True, help="Print each line that is counted.")


@main.command()
@show_option
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
def text(show: bool, paths: tuple[Path, ...]) -> None:
    size = lines = 0
    changed = []
    for file in (file for path in paths for file in [path, *sorted(path.rglob("*"))]):
        for words in _texts_in(file) if file.is_file() and file.suffix in _TEXT else ():
            size, lines = size + len(words), lines + words.count("\n") + 1
            if (result := masked(words)) != words:
                kept = set(result.splitlines())
                changed += [_difference(line) for line in words.splitlines() if line not in kept]
    click.echo(
        f"{size / 1e6:.1f} million characters, {lines:,} lines: {len(changed)} changed, {len(set(changed))} distinct"
    )
    for line in dict.fromkeys(changed) if show else ():
        click.echo(f"    {line}")


@main.command()
@show_option
@click.argument("file", type=click.Path(exists=True, path_type=Path))
def lines(show: bool, file: Path) -> None:
    cases = [(line, _MARKED.findall(line), _MARKED.sub(r"\1", line)) for line in file.read_text().splitlines()]
    missed = [line for line, secrets, plain in cases if any(secret in masked(plain) for secret in secrets)]
    spoiled = [line for line, secrets, plain in cases if not secrets and masked(plain) != plain]
    with_secrets = sum(bool(secrets) for _, secrets, _ in cases)
    click.echo(f"missed {len(missed)} of {with_secrets}; falsely masked {len(spoiled)} of {len(cases) - with_secrets}")
    for line in missed + spoiled if show else ():
        click.echo(f"    {line}")


@main.command()
def speed() -> None:
    for words in (
        "Mira keeps her kayak in the garage.",
        "The token in the cache is refreshed when a password changes.",
    ):
        click.echo(
            f"{min(timeit.repeat(partial(masked, words), timer=process_time, number=100)) * 10:.3f} ms for {words!r}"
        )
    for unit in _REPEATED:
        texts = [unit * (size // len(unit)) for size in (2**18, 2**21)]
        small, large = (timeit.timeit(partial(masked, words), timer=process_time, number=1) for words in texts)
        click.echo(f"{small:.2f} s for 256 KiB and {large:.2f} s for 2 MiB of {unit!r}")


def _texts_in(file: Path) -> Iterator[str]:
    content = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).decode(
        errors="replace"
    )
    if ".json" in file.suffixes or file.suffix == ".jsonl":
        for document in content.splitlines() if file.suffix == ".jsonl" else [content]:
            yield from _strings_in(json.loads(document))
    else:
        yield content


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def _difference(line: str) -> str:
    start = max(masked(line).find(MASK), 0)
    return line[max(start - 50, 0) : start + 60].strip()


if __name__ == "__main__":
    main()
