"""`tdlab install`"""

from typing import Annotated

import typer


def install(
    packages: Annotated[list[str], typer.Argument(metavar="PACKAGE...", help="Such as box2d or minigrid.")],
) -> None:
    """Add a package that an environment needs to the Python that runs tdlab."""
    from engine import packages as installer

    print(f"Installing {' and '.join(packages)}…", flush=True)
    installer.install(packages)
    print("Done.")
