import re
from pathlib import Path


def recipe(heading, changes=()):
    """Runs the first block of Python under a heading of the manual, and returns its variables.

    `changes` maps pieces of its text to quicker ones.
    """
    page = (Path(__file__).parents[2] / "docs/training-from-python.md").read_text()
    code = re.search(rf"# {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
    for old, new in dict(changes).items():
        assert old in code
        code = code.replace(old, new)
    names = {}
    exec(code, names)
    return names
