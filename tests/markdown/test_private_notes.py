"""What GitHub would hide is not published, searchable or run."""

import pytest

from support.typeset import TYPESETTER, html, read, typeset


@pytest.mark.parametrize(
    "note",
    [
        "[//]: # (a secret remark)",
        '[//]: # "a secret"',
        "[comment]: <> (a secret (nested) remark)",
        "[//]: # (a secret\nover two lines)",
        "[//]: # (one)\n[//]: # (a secret)",
        "Words.\n[//]: # (a secret)",
        "[//]: # (a secret)\nTitle\n=====",
        "> - [//]: # (a secret, {{ secret }})",
        "[unused]:\n  secret.pdf\n  'secret'",
        "[^cut]: A secret [file](secret.pdf), {{ secret }} and $$x \\label{secret}$$",
        "[^cut]: One\n\n    ## Secret\n\n    ```scenario\n    secret\n    ```",
        "[^a]: See[^b]\n[^b]: A secret[^a]",
        "`[^a]` <!-- [^a] -->\n\n[^a]: A secret",
        "Words <!-- a\n\n- secret\n\n```scenario\nsecret\n```\n--> more",
        "<div>\n<!-- a\n\nsecret\n-->\n</div>",
        "<!-- a --> <!-- b\n\nsecret -->",
        "<pre>a <!-- secret --></pre>",
        "<?php\n\nsecret ?>",
        "Words <?secret?> <![CDATA[secret]]> <!SECRET a>",
        "# Title <!-- secret -->",
        "## Part <!-- secret --> {#part}",
    ],
)
def test_a_private_note_leaves_no_trace(note):
    text = f"{note}\n\nThe end."
    chapter, body = read(text), typeset(text)
    assert "secret" not in repr((chapter.script.blocks, chapter.script.expressions, body)).lower()
    assert "secret" not in TYPESETTER.title(chapter.title)
    assert "<p>The end.</p>" in body.html


@pytest.mark.parametrize("tag", ["template", "div hidden", 'div style="display: none"'])
def test_hidden_elements_are_not_searchable(tag):
    [section] = typeset(f"<{tag}>\n\nsecret\n\n</{tag.split()[0]}>\n\nSeen").sections
    assert section.text == "Seen"


def test_an_arrow_that_nothing_closes_is_text():
    assert html("a <!-- b\n\nc") == "<p>a &lt;!-- b</p>\n<p>c</p>"
