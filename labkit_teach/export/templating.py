"""The Jinja environment that the static pages and the desk share."""

from functools import cache
from typing import Any

lazy import jinja2

from labkit_teach.export import markup


def number(value: float) -> str:
    return f"{round(value, 2):g}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


@cache
def templates(*packages: str) -> jinja2.Environment:
    """The shared templates, and those of the given packages."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (*packages, "labkit_teach.export")]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        inline=markup.inline, markdown=markup.markdown, highlight=markup.highlight, g=number, counted=counted
    )
    return environment


def macros() -> Any:
    return templates().get_template("parts.html").module
