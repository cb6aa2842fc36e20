"""How long the editor's check takes after a keystroke: python keystroke.py [FOLDER]

It types a new condition, letter by letter, into the middle of each file.
"""

import gc
import statistics
import sys
import time

from abduce.authoring.checking import Inspection
from abduce.editor.documents import Document
from abduce.language.loader import locate, members

TYPED = "\n  where 12 < 345."


def milliseconds(check, path):
    text = path.read_text(encoding="utf-8")
    tactic = text.find("\ntactic ", len(text) // 3)
    at = text.index("{", tactic) + 1 if tactic > 0 else text.find("\n\n", len(text) // 2)
    check({path: text})
    for length in range(1, len(TYPED) + 1):
        start = time.process_time()
        check({path: text[:at] + TYPED[:length] + text[at:]})
        yield 1000 * (time.process_time() - start)


gc.set_threshold(5_000)  # as `abduce lsp` does
folder = locate(sys.argv[1] if sys.argv[1:] else "soccer").resolve()
print(f"{'CPU ms':24}{'in the editor':>18}{'whole folder':>18}")
print(f"{'':24}" + f"{'median':>9}{'worst':>9}" * 2)
for path in members(folder):
    editor = list(milliseconds(lambda unsaved, path=path: Document(path, unsaved).problems, path))
    whole = list(milliseconds(lambda unsaved: Inspection(folder, unsaved).problems(), path))
    figures = (pick(times) for times in (editor, whole) for pick in (statistics.median, max))
    print(f"{path.name:24}" + "".join(f"{figure:9.0f}" for figure in figures))
