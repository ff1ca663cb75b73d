import pytest

from tests.extract.readings import article, markdown_of, reading

HALF = "<math><mfrac><mn>5</mn><mn>16</mn></mfrac></math>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (HALF, r"$\frac{5}{16}$"),
        ("<math><mroot><mi>x</mi><mn>3</mn></mroot><mo>%</mo></math>", r"$\sqrt[3]{x} \%$"),
        (
            "<math display=block><msubsup><mi>a</mi><mi>i</mi><mn>2</mn></msubsup></math>",
            "$$a_{i}^{2}$$",
        ),
        (
            "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr></mtable></math>",
            r"$\begin{matrix} 1 & 0 \end{matrix}$",
        ),
        (
            "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
            "${}_{6}^{14}C$",
        ),
        (
            f'Cut <span class="mwe-math-element"><span style="display:none">{HALF}</span>'
            '<img src="/f.svg" alt="f"></span>',
            r"Cut $\frac{5}{16}$",
        ),
        (
            '<span class="MathJax_Preview">xn</span><script type="math/tex">x_n</script> grows',
            "$x_n$ grows",
        ),
        (r'<img class="latex" src="/l.png" alt="\pi r^2">', r"$\pi r^2$"),
        (r"So $a_{1} * b_{2}$ and \(x\) hold", r"So $a_{1} * b_{2}$ and $x$ hold"),
        (r"\[ a[0] \\<br>\{b\}_1 \]", r"$$a[0] \\ \{b\}_1$$"),
        (r"\begin{align}a_1 &amp;= 2\end{align}", r"$$\begin{align}a_1 &= 2\end{align}$$"),
        (r"$x_1 &lt;img src=x> [a](b)$", r"$x_1 < img src=x> [a] (b)$"),
        (r"From $5 *net* to _x_ $9", r"From $5 \*net\* to \_x\_ $9"),
        (r"<code>\(a_1\)</code>", r"`\(a_1\)`"),
    ],
)
def test_formulas_keep_their_meaning(html, expected):
    assert markdown_of(f"<div>{html}</div>".replace("</div>", "</math></div>")) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("2<sup>0.5</sup> V", "2^0.5 V"),
        ("2<sup><i>n</i>+1</sup>", "2^(n+1)"),
        ("e<sup>x</sup>y", "e^(x)y"),
        ("10<sup><span>−3</span></sup>", "10⁻³"),
        ("the 2<sup>nd</sup> Tern<sup>®</sup>", "the 2nd Tern®"),
        ("1<sup>3</sup>/<sub>4</sub> in", "1³/₄ in"),
        ("101<sub>2</sub>, log<sub>2</sub>8, CO<sub>2</sub>", "101₂, log₂8, CO2"),
        ("v<sub>max</sub> is", "v_max is"),
    ],
)
def test_raised_and_lowered_text_does_not_run_into_its_base(html, expected):
    assert markdown_of(f"<p>{html}</p>") == expected


def test_plain_text_and_tables_keep_a_fraction_too():
    table = f"<table><tr><th>Bolt<th>Size<tr><td>Lid<td>{HALF}<i hidden>0312</i></table>"
    files = reading(article(table), formats=("text", "tables")).files
    assert len(files) == 2
    assert all("$\\frac{5}{16}$" in text and "0312" not in text for text in files.values())
