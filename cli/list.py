"""`tdlab list`"""

from cli.options import Json
from cli.output import print_json, print_table


def list_all(as_json: Json = False) -> None:
    """Show the presets, studies, lessons, environments and algorithms."""
    from agents.registry import ALGORITHMS
    from envs.registry import ENVIRONMENTS
    from experiments.config.reading import shipped
    from experiments.files.access import read_toml

    groups = {
        kind: {name: read_toml(path)["title"] for name, path in shipped(kind).items()}
        for kind in ("presets", "studies", "lessons")
    } | {
        "environments": {name: entry.title for name, entry in ENVIRONMENTS.items()},
        "algorithms": {name: algorithm.summary for name, algorithm in ALGORITHMS.items()},
    }
    if as_json:
        print_json(groups)
        return
    for kind, entries in groups.items():
        print_table(entries.items(), kind.capitalize())
        print()
    print("Any other Gymnasium id runs too, such as Pendulum-v1.")
