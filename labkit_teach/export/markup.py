"""Markdown, maths, code and pictures as HTML that runs nothing and fetches nothing."""

import html
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from markupsafe import Markup, escape
lazy import mistune
lazy import nh3
lazy from latex2mathml.converter import convert
lazy from pygments.lexers.python import PythonLexer
lazy from pygments.token import Comment, Keyword, Name, Number, Operator, String

from labkit_teach.grading.saved import Picture

type Address = Callable[[Picture], str]  # where a page finds a picture

EXTENSIONS = {f"image/{kind}": kind for kind in ("png", "jpeg", "jpg", "gif", "webp", "bmp", "avif")}
SVG = "image/svg+xml"

HTML_TAGS = """a abbr b blockquote br caption center cite code col colgroup dd del details div dl dt em figcaption
figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strike strong sub summary sup table
tbody td tfoot th thead tr tt u ul var"""
MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt
mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATH_ATTRIBUTES = """accent columnalign display displaystyle fence form largeop linethickness mathvariant movablelimits
notation scriptlevel stretchy"""
TAGS = {*HTML_TAGS.split(), *MATH_TAGS.split()}
ATTRIBUTES = {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()} | {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "mspace": {"width", "linebreak"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "style"},
    "th": {"colspan", "rowspan", "style"},
}
CLASSES = {"span": {"missing", "keyword", "string", "number", "comment", "defined", "builtin"}}

# As in Jupyter, formulas are set aside before the Markdown is read, so that their *, _ and | mean nothing to it.
CODE_OR_FORMULA = re.compile(
    r"""
    (?P<code> ^[ ]*(?P<fence>```|~~~)[^`\n]*\n (?s:.*?) (?:^[ ]*(?P=fence)|\Z) | ``[^\n]+?`` | `[^`\n]+` | \\\$ )
    | \$\$ (?P<display>(?:[^$\\]|\\(?s:.)){1,5000}+) \$\$
    | \\\\\[ (?P<bracketed>(?s:.){1,2000}?) \\\\\]
    | (?P<environment> \\begin\{(?P<name>\w+\*?)\} (?s:.){0,5000}? \\end\{(?P=name)\} )
    | \$ (?!\d[^$\\]{0,2000}+\$\d) (?P<inline>(?:[^$\\\n]|\\.|\n(?!\n)){1,2000}+) \$  # but "$5 or $10" are prices
    | \\\\\( (?P<parenthesised>.{1,2000}?) \\\\\)
    """,
    re.M | re.X,
)
SLOT = re.compile("\ue000(\\d+)\ue001")  # private-use characters around a formula's number
VERBATIM_OR_SLOT = re.compile(rf"<pre><code>[^<]*</code></pre>|<[^<>]*>|{SLOT.pattern}")
TAG_START = re.compile(r"<(?!!--[^<]*-->)/?([\w-]*)")
NOT_MATHML = re.compile(r"""<(?!/?m[a-z]+(?: [\w-]+="[^"<>]*")* ?/?>)""")
TABLE_BODY = re.compile(r"^(?P<rule>(?=.*\|)[ |:]*-[ |:-]*)\n(?P<rows>(?:.*\|.*\n?)+)", re.M)
IMAGE = re.compile(r"<img\b[^<>]*>", re.I)
SOURCE = re.compile(r"""\bsrc\s*=\s*["']?([^"'\s>]*)""", re.I)
LINE_OR_LONG_STRING = re.compile(r"""(?:\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|.)*+\n?""")


def embedded(picture: Picture) -> str:
    """The picture as its own address. Inside an `img`, an SVG can neither run a script nor fetch anything."""
    if picture.media_type == SVG and picture.content.startswith("<"):
        return f"data:{SVG};charset=utf-8,{quote(picture.content)}"
    return f"data:{picture.media_type};base64,{''.join(picture.content.split())}"


def can_show(picture: Picture) -> bool:
    return picture.media_type in EXTENSIONS or picture.media_type == SVG


@lru_cache(maxsize=20_000)
def highlighted_line(line: str) -> str:
    classes = [
        (Comment, "comment"),
        (String, "string"),
        (Number, "number"),
        (Keyword, "keyword"),
        (Operator.Word, "keyword"),
        (Name.Function, "defined"),
        (Name.Class, "defined"),
        (Name.Builtin, "builtin"),
    ]
    pieces = []
    for _, token, text in lexer().get_tokens_unprocessed(line):
        style = next((style for family, style in classes if token in family), None)
        text = html.escape(text, quote=False)
        pieces.append(f'<span class="{style}">{text}</span>' if style else text)
    return "".join(pieces)


@cache
def lexer() -> PythonLexer:
    return PythonLexer()


def highlight(source: str) -> Markup:
    """Line by line, because a class shares most of its lines and each is then read once."""
    lines = LINE_OR_LONG_STRING.findall(source)
    return Markup("".join(highlighted_line(line) if len(line) < 5000 else html.escape(line) for line in lines))


@lru_cache(maxsize=5000)
def formula(latex: str, display: bool) -> str:
    """MathML, which needs no script; or the source, where it is not valid LaTeX."""
    supported = re.sub(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}", "", latex)
    supported = re.sub(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray\*?|gather\*?)\}", r"\1{align*}", supported)
    supported = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", supported)
    try:
        mathml = NOT_MATHML.sub("&lt;", convert(supported, display="block" if display else "inline"))
    except Exception:  # the converter's errors have no common base, and include IndexError and StopIteration
        return f"<code>{html.escape(latex)}</code>"
    return re.sub(r"(<mi>[a-z]{2,})(?=</mi><m[in]>)", r"\1&thinsp;", mathml)  # as in log 2


def text_where_unknown(fragment: str) -> str:
    """A tag that a page may not hold, such as `<script>`, is shown as it was typed."""
    return TAG_START.sub(lambda tag: tag[0] if tag[1].lower() in TAGS else f"&lt;{tag[0][1:]}", fragment)


def even_rows(table: re.Match[str]) -> str:
    """Jupyter shows a table whose rows are too short or too long, and mistune would not."""
    width = len(table["rule"].strip(" |").split("|"))
    lines, edge = [table["rule"]], "|" if table["rule"].lstrip().startswith("|") else ""
    for row in table["rows"].splitlines():
        cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
        fitted = [*cells[: width - 1], " ".join(cells[width - 1 :]), *[" "] * (width - 1 - len(cells))]
        lines.append(row if len(cells) == width or width > 50 else edge + "|".join(fitted) + edge)
    return "\n".join(lines) + "\n"


@cache
def parser() -> Callable[[str], Any]:
    class Renderer(mistune.HTMLRenderer):
        def sanitize_url(self, url: str) -> str:
            return url  # `sanitised` decides

        def block_code(self, code: str, info: str | None = None) -> str:
            python = (info or "").lower().startswith("py")
            return f"<pre><code>{highlight(code) if python else html.escape(code)}</code></pre>"

    return mistune.create_markdown(renderer=Renderer(escape=False), plugins=["table", "strikethrough", "url"])


@lru_cache(maxsize=256)
def unsafe_markdown(source: str) -> str:
    formulas: list[re.Match[str]] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        formulas.append(found)
        return f"\ue000{len(formulas) - 1}\ue001"

    def put_back(slot: re.Match[str]) -> str:
        if not slot[1]:
            return SLOT.sub(lambda inner: html.escape(formulas[int(inner[1])][0]), slot[0])
        found = formulas[int(slot[1])]
        inline = found["inline"] or found["parenthesised"]
        return formula(inline or found["display"] or found["bracketed"] or found["environment"], display=not inline)

    text = CODE_OR_FORMULA.sub(set_aside, source.replace("\ue000", ""))
    try:
        page = text_where_unknown(parser()(TABLE_BODY.sub(even_rows, text)))
        return VERBATIM_OR_SLOT.sub(put_back, page) if formulas else page
    except RecursionError, IndexError:
        return f"<pre>{html.escape(source)}</pre>"


def markdown(source: str, pictures: Mapping[str, Picture] = {}, address: Address = embedded) -> Markup:
    return sanitised(unsafe_markdown(source), pictures, address)


def sanitised(fragment: str, pictures: Mapping[str, Picture] = {}, address: Address = embedded) -> Markup:
    """Only plain tags, links to the web, and the given pictures. A picture that is left out is named."""
    shown = {f"attachment:{name}": picture for name, picture in pictures.items() if can_show(picture)}

    def image_or_notice(image: re.Match[str]) -> str:
        source = found[1] if (found := SOURCE.search(image[0])) else ""
        if source in shown:
            return image[0] if " alt=" in image[0] else f'{image[0][:4]} alt="A pasted picture"{image[0][4:]}'
        if picture := pictures.get(source.removeprefix("attachment:")):
            return missing(f"A picture of a type that browsers do not show: {picture.media_type}")
        return missing(f"A picture that is not in the notebook, and is not fetched: {html.unescape(source)[:200]}")

    def allowed(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return address(shown[value]) if value in shown else None
        if attribute == "href":
            return value if value.lower().startswith(("https://", "http://", "mailto:")) else None
        return value

    cleaned = nh3.clean(
        IMAGE.sub(image_or_notice, fragment),
        tags=TAGS,
        attributes=ATTRIBUTES,
        attribute_filter=allowed,
        allowed_classes=CLASSES,
        filter_style_properties={"text-align"},
        set_tag_attribute_values={"a": {"target": "_blank"}, "img": {"loading": "lazy"}},
        url_schemes={"https", "http", "mailto", "attachment", "data"},
    )
    return Markup(cleaned)


def missing(what: str) -> Markup:
    return Markup('<span class="missing">[{}]</span>').format(what)


def inline(text: str) -> Markup:
    """Plain text, in which what stands in backticks is code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))).replace("\n", "<br>"))
