"""Seeded damage to real files. Set FUZZ to a larger number of rounds for a longer run."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

import abduce
from abduce.authoring import check, run_tests
from abduce.authoring.reading import read
from abduce.editor import symbols
from abduce.editor.documents import Document
from abduce.errors import Source
from abduce.language.formatter import formatted
from abduce.language.parser import parse
from abduce.language.words import WORD

ROOT = Path(__file__).parent.parent
ROUNDS = int(os.environ.get("FUZZ", 250))
BLOCK = re.compile(r"^```prolog\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/*.md"))]
SAMPLES = [text for page in PAGES for text in BLOCK.findall(page) if "use " not in text]
BALL = (ROOT / "tests/mistakes/shared/ball.tac").read_text(encoding="utf-8")
SAMPLES += [
    path.read_text(encoding="utf-8").replace('use "shared/ball.tac".', BALL)
    for path in sorted(ROOT.glob("tests/mistakes/*.tac"))
]
ODD = [*"{}().,;:'\"%-_\n\t\\é\0", "/*", "*/", "..", "::", " ", "\n", "1e999", "0", "\x0c", "\x85"]


def damaged(random):
    pieces = re.findall(r"\w+|\s+|.", random.choice(SAMPLES))
    for _ in range(random.randint(0, 3)):
        at, other = random.randrange(len(pieces)), re.findall(r"\w+|.", random.choice(SAMPLES))
        start = random.randrange(len(other))
        new = [[], [random.choice(ODD)], other[start : start + random.randint(1, 12)]]
        pieces[at : at + random.randint(0, 2)] = random.choice([*new, [random.choice(pieces)]])
    return "".join(pieces)


def cases():
    return (damaged(Random(seed)) for seed in range(ROUNDS))


def parsed(text):
    """What a text says, wherever it says it."""
    try:
        return re.sub(r"Span\(source=.*?, end=\d+\)|scope=\d+", "", repr(parse(Source("", text))))
    except abduce.Error:
        return None


def test_reading_statement_by_statement_agrees_with_reading_all():
    for text in cases():
        statements, errors, _ = read("", text)
        assert bool(errors) == (parsed(text) is None), text
        if not errors:
            assert [s.span[1:] for s in statements] == [s.span[1:] for s in parse(Source("", text))]


def test_check_finds_an_error_in_whatever_does_not_load(tmp_path):
    path = tmp_path / "kb.tac"
    for text in cases():
        path.write_text(text, encoding="utf-8")
        errors = [str(problem) for problem in check(path) if problem.severity == "error"]
        try:
            abduce.load(path)
        except abduce.Error:
            assert errors, text
        with suppress(abduce.Error):
            run_tests(path)


def test_formatting_keeps_meaning_and_comments_and_is_idempotent():
    for text in cases():
        try:
            once = formatted(Source("", text))
        except abduce.Error:
            continue
        assert "".join(once.split()) == "".join(text.split())
        assert parsed(once) == parsed(text), text
        remarks = [[w[0].strip() for w in WORD.finditer(t) if w["comment"]] for t in (once, text)]
        assert remarks[0] == remarks[1], text
        assert formatted(Source("", once)) == once, text


def test_the_editor_has_an_answer_anywhere_in_a_damaged_file(tmp_path):
    path, random = tmp_path / "kb.tac", Random(0)
    for text in islice(cases(), ROUNDS // 3):
        document = Document(path, {path: text})
        assert all(problem.span.source.text == text for problem in document.problems)
        assert all(symbol.name for symbol in symbols.outline(document))
        for offset in (random.randint(0, len(text)) for _ in range(5)):
            assert all(symbol.name for symbol in symbols.completions(document, offset))
            assert all(0 <= s.start <= s.end for s in symbols.definitions(document, offset))
            if word := symbols.word_at(document, offset):
                assert symbols.description(document, word) != ""
                assert symbols.references(document, word)
