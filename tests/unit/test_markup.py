"""Students' Markdown shows as in Jupyter, and can do nothing else."""

import html
import random
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit_teach.export.alike import alike
from labkit_teach.export.markup import TAGS, highlight, markdown
from labkit_teach.export.rubric import Line, Rubric
from labkit_teach.grading.saved import Picture

PICTURES = {"a1": Picture("image/gif", "R0lG\nODlh"), "b2": Picture("image/heic", "AAAA")}


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("**bold** and `x < y`", "<strong>bold</strong> and <code>x &lt; y</code>"),
        ("$a*b$ or $ c_1*d $", "<msub><mi>c</mi><mn>1</mn></msub><mo>*</mo>"),
        ("$$\n\\begin{aligned} a &= b \\\\\n- c &= d \\end{aligned}\n$$", "<mtable"),
        ("\\begin{equation} x^2 \\end{equation}", '<math display="block"><mrow><msup>'),
        ("It costs $5 or $10.", "It costs $5 or $10."),
        ("0.7 $\\pm$0.02, $2\\times$3 and so $x^2$", "and so <math"),
        ("\\begin{align} a &= b \\tag{7} \\end{align}", "<mtext>(7)</mtext>"),
        ("$x^$ is broken, and the rest stays", "<code>x^</code> is broken, and the rest stays"),
        ("$\\text{a<b}$ after", "a&lt;b</mtext></mrow></math> after"),
        ("`$x$`\n\n    $y$", "<code>$x$</code></p>\n<pre><code>$y$"),
        ("| a | b |\n| - | - |\n| $|x|$ | 2 |", "<td>2</td>"),
        ("| a | b |\n| - | - |\n| 1 |\n| 1 | 2 | 3 |", "<td>2   3</td>"),
        ("```python\nreturn 1\n```", '<span class="keyword">return</span>'),
        ("![x](attachment:a1) after", 'src="data:image/gif;base64,R0lGODlh"'),
        ('<img src="attachment:a1" width="200">', 'width="200"'),
        ("![x](attachment:b2)", "browsers do not show: image/heic"),
        ("![x](plot.png)", "is not fetched: plot.png"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("<!-- never closed\n\nthe rest", "the rest"),
    ],
)
def test_markdown(source, shown):
    assert shown in markdown(source, PICTURES)


class Harmless(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        for name, value in attributes:
            assert not name.startswith(("on", "data-")) and name not in ("id", "name", "srcset")
            assert name != "src" or value == "data:image/gif;base64,R0lGODlh"
            assert name != "href" or value.startswith("https://")
            assert name != "style" or "url" not in value


PIECES = [
    "<",
    ">",
    '"',
    "$",
    "$$",
    "`",
    "\n",
    "\n\n",
    " ",
    "|",
    "\\text{",
    "}",
    "\\href{javascript:x}{",
    "![",
    "[",
    "](",
]
PIECES += [
    ")",
    "<img src=",
    "<a href=",
    "<svg ",
    "<math>",
    "<mtext>",
    "<td style=",
    "background:url(/x)",
    " onerror=x ",
]
PIECES += ["attachment:a1", "https://example.invalid", "javascript:x", "/save", "data:text/html,x", "\ue0000\ue001"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_gives_a_tag_that_runs_or_fetches(source):
    Harmless().feed(markdown(source, PICTURES))


def test_highlighting_keeps_the_code_as_it_is():
    source = 'def f(x):\n    """One\n    if two."""\n\n\treturn x < "<b>"  # it\'s """ open\nend'
    shown = highlight(source)
    assert html.unescape(re.sub(r"</?span[^>]*>", "", shown)) == source
    assert shown.count('class="keyword"') == 2 and "<b>" not in shown


def test_a_rubric_is_read_however_it_is_listed():
    rubric = Rubric.read(":\nAny two.\n* **1 mark:** one\n  line\n2. 0,5 points - two\n- -1 pt: no units\n- Be kind.")
    assert rubric.lines == [Line(1, "one\n  line"), Line(0.5, "two"), Line(-1, "no units")]
    assert rubric.remarks == "Any two.\n\n- Be kind." and rubric.credits == [0, 1]
    assert [rubric.points(ticked) for ticked in ({0, 1}, {0, 1, 2}, {2})] == [1.5, 0.5, 0]


def test_answers_that_make_the_same_points_in_their_own_words_are_not_alike():
    """These are model-written."""
    answers = [
        "The loss goes up and down and does not converge. The features are on very different scales, so the "
        "learning rate is too large for some of them. I do not trust the accuracy.",
        "The loss does not converge, it goes up and then oscillates. This is because the features are very large, so "
        "the steps are too large and overshoot the minimum. I would not trust the accuracy.",
        "It oscillates and never converges. Some features are very large so the gradient is very large, and each "
        "update overshoots the minimum. The accuracy is just luck, so I do not trust it.",
        "The learning rate is too large for these features, because they are not scaled. The loss goes up instead "
        "of down and jumps around, so the accuracy depends on the last iteration.",
    ]
    copy = "In my view " + answers[1].replace("very large", "huge").replace("would not", "don't")
    assert alike(dict(enumerate([*answers, copy])), "Describe the loss curve.") == [[1, 4]]


def test_copies_are_found_among_many_and_short_or_quoted_answers_are_not():
    rng = random.Random(0)

    def prose(length):
        return " ".join(f"w{int(rng.paretovariate(0.4)) % 400}x{rng.randrange(3)}" for _ in range(length))

    question, source = prose(60), prose(60).split()
    texts = {number: f"{question} {prose(50)}" for number in range(300)}
    texts |= dict.fromkeys(["short", "brief"], "The steps overshoot because the features are large.")
    for copy in range(40):
        edited = [f"own{copy}" if copy and rng.random() < 0.06 else word for word in source]
        texts[f"copy{copy}"] = " ".join(edited).upper() + " " + prose(copy)
    assert alike(texts, question) == [[f"copy{copy}" for copy in range(40)]]
