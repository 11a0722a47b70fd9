import re
from pathlib import Path


def recipe(heading):
    """Runs the first block of Python under a heading of the manual, and returns its variables."""
    page = (Path(__file__).parents[2] / "docs/training-from-python.md").read_text()
    names = {}
    exec(re.search(rf"# {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names
