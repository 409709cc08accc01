"""Pages from templates. An HTML page extends shell.html, and is one file with its styles, formulas and plots inside."""

from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from bounds import display
from bounds.report.escaping import markdown_text
from bounds.report.typeset import typeset


def render(template: str, /, package: str = "bounds.report", **context: Any) -> str:
    """Fill in a template from the `templates` folder of this package or of `bounds.report`."""
    return _environment(package).get_template(template).render(context)


@cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("bounds.report")]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(display=display)
    environment.filters.update(
        typeset=typeset,
        figure=display.figure,
        ratio=display.ratio,
        tally=display.tally,
        inline=_inline,
        md=markdown_text,
    )
    return environment


def _inline(svg: str) -> Markup:
    """The value of an attribute in single quotes: the quoting leaves neither those nor ampersands."""
    return Markup("data:image/svg+xml," + quote(svg, safe=' "<>=/:;,(){}'))
