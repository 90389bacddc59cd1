"""A seeded book of any length, in Markdown that explorable, MkDocs and Zensical all read."""

from pathlib import Path
from random import Random

_SYLLABLES = [onset + vowel for onset in "bcdfghlmnprstv" for vowel in ["a", "e", "i", "o", "u", "an", "er", "is"]]
_COMMON = ["the", "of", "and", "a", "to", "in", "is", "that", "it", "for", "prior", "evidence", "with", "as", "on"]
_INLINE = [
    r"P(H_{N} \mid E)",
    r"\theta^{N}(1-\theta)",
    r"\alpha + N",
    r"\sigma^2 / N",
    r"x_{N} \sim \mathrm{Beta}(2, 2)",
]
_DISPLAY = [
    r"p(\theta \mid x_{N}) = \frac{p(x_{N} \mid \theta)\, p(\theta)}{\int_0^1 p(x_{N} \mid t)\, p(t)\, dt}",
    r"\hat{\mu} = \frac{1}{N} \sum_{i=1}^{N} \left( x_i - \sqrt{\lambda} \right)",
]
_CODE = '''\
```python
def posterior_N(prior, likelihood):
    """Multiply, then rescale so that the whole is one."""
    joint = [p * q for p, q in zip(prior, likelihood)]
    total = sum(joint)
    if total == 0:
        raise ValueError("impossible data")
    return [share / total for share in joint]  # N hypotheses
```'''

_VOCABULARY = ["".join(Random(seed).choices(_SYLLABLES, k=2 + seed % 2)) for seed in range(5000)]


def write_book(folder: Path, chapters: int) -> list[Path]:
    folder.mkdir(parents=True)
    (folder / "index.md").write_text("# A long book\n\nBegin with [the first chapter](chapter-0.md).\n", "utf-8")
    paths = [folder / f"chapter-{number}.md" for number in range(chapters)]
    for number, path in enumerate(paths):
        path.write_text(chapter(number, chapters), "utf-8")
    return paths


def chapter(number: int, chapters: int) -> str:
    """1,500 words in five sections, 20 formulas, a table, a code block, emphasis and a link."""
    random = Random(number)
    blocks = [f"# Chapter {number}: {_words(random, 2)}"]
    for section in range(5):
        blocks.append(f"## {_words(random, 3).capitalize()}")
        blocks += [_paragraph(random, [f"${_formula(random, _INLINE)}$", f"*{_words(random, 1)}*"]) for _ in range(3)]
        blocks.append(f"$$\n{_formula(random, _DISPLAY)}\n$$")
        blocks.append(_paragraph(random, [f"[more](chapter-{(number + 1) % chapters}.md)"] if section == 4 else []))
    rows = [f"| {_words(random, 1)} | {random.random():.2f} | {random.random():.2f} |" for _ in range(5)]
    blocks.insert(8, "\n".join(["| Hypothesis | Prior | Posterior |", "|---|--:|--:|", *rows]))
    blocks.insert(15, _CODE.replace("N", str(number)))
    return "\n\n".join(blocks) + "\n"


def _paragraph(random: Random, extras: list[str]) -> str:
    sentences = [_words(random, 15).capitalize() for _ in range(5)]
    for index, extra in enumerate(extras):
        sentences[index] += f" {extra}"
    return ".\n".join(sentences) + "."


def _words(random: Random, count: int) -> str:
    return " ".join(random.choice(random.choice([_COMMON, _VOCABULARY])) for _ in range(count))


def _formula(random: Random, forms: list[str]) -> str:
    return random.choice(forms).replace("N", str(random.randrange(2, 99)))
