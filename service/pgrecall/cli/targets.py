"""How retire, restore and erase name memories."""

import click

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)
all_versions_option = click.option("--all-versions", is_flag=True, help="Also every other version of each.")


def target(ids: tuple[str, ...], all_versions: bool) -> dict[str, object]:
    return {"all_versions": all_versions, **({"id": ids[0]} if len(ids) == 1 else {"ids": list(ids)})}
