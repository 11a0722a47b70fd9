"""The progress bar of `train` and `evaluate`."""

import sys
from typing import Any


def progress_bar(shown: bool | None, **options: Any) -> Any:
    """By default it shows only in a terminal or a notebook."""
    from tqdm import tqdm  # here, since it takes as long to import as the rest of the package

    if shown is None:
        shown = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(disable=not shown, **options)
