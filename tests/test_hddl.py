"""Importing HDDL. Every domain here is made up."""

import random
import re
from itertools import combinations, product
from pathlib import Path

import pytest

import abduce
from abduce.cli import main
from abduce.language import loader
from abduce.language.hddl import import_hddl
from abduce.language.types import Types
from abduce.logic.theory import reachable
from abduce.terms import Struct, name_of

ROOT = Path(__file__).parent.parent
CAFE, MORNING = ROOT / "examples/cafe.hddl", ROOT / "examples/cafe-morning.hddl"
FARM = """(define (domain farm)
(:types hen goat - animal  barn)
(:predicates (hungry ?a - animal) (in ?a - animal ?b - barn) (dark))
(:task tend :parameters (?a - animal))
(:action feed :parameters (?a - animal))
(:action milk :parameters (?g - goat))
{})"""
PLAIN = "(:method m :parameters (?a - animal) :task (tend ?a) :subtasks (feed ?a))"
ANIMALS = "(:objects ada - hen  bo - goat  shed - barn)"


def tending(rest, parameters=""):
    return f"(:method m :parameters (?a - animal {parameters}) :task (tend ?a) {rest})"


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Imports texts, and checks that the result loads. Notes come back as text."""
    monkeypatch.chdir(tmp_path)

    def run(domain, problem=None, goals=()):
        domain = FARM.format(domain) if domain.startswith("(:") else domain
        Path("d.hddl").write_text(domain, encoding="utf-8")
        if problem is not None:
            if not problem or problem.startswith("(:"):
                problem = f"(define (problem p) (:domain farm)\n{problem})"
            Path("p.hddl").write_text(problem, encoding="utf-8")
        result = import_hddl("d.hddl", None if problem is None else "p.hddl", goals)
        try:
            abduce.loads(result.text)
        except abduce.Error as error:
            pytest.fail(f"{error}\n{domain}\n{problem}")
        return " ".join(result.text.split()), list(map(str, result.notes))

    return run


def test_a_trace_is_recognised_through_the_import():
    watcher = abduce.loads(import_hddl(CAFE, MORNING).text).recognizer()
    for event in abduce.read_events(ROOT / "examples/cafe-trace.txt"):
        watcher.observe(event)
    assert next(iter(watcher.hypotheses(rank="belief"))).tactic == "serve-tea"


def test_the_command_keeps_notes_off_standard_output(tmp_path, capsys):
    assert main(["import", str(CAFE), "--goal", "SERVE-TEA", str(MORNING)]) == 0
    out, err = capsys.readouterr()
    assert "tactic 'serve-tea'" in out
    assert "phase 'clear-table'" in out
    assert re.fullmatch(r".*cafe\.hddl:40: left out `\(forall .*\n", err)
    target = tmp_path / "cafe.tac"
    main(["import", str(CAFE), str(MORNING), "--goal=serve-tea", "-o", str(target)])
    assert target.read_text(encoding="utf-8") == out


def test_no_file_is_lost_to_a_slip(tmp_path):
    target = tmp_path / "cafe.hddl"
    target.write_bytes(CAFE.read_bytes())
    assert main(["import", str(MORNING), "-o", str(target)]) == 2
    assert main(["import", str(target), "-o", str(target)]) == 2
    assert target.read_bytes() == CAFE.read_bytes()


@pytest.mark.parametrize(
    "network",
    [
        ":ordered-subtasks (and (feed ?a) (milk bo))",
        ":ordered-tasks (and (x (feed ?a)) (y (milk bo))) :ordering () :constraints ( )",
        ":subtasks (and (y (milk bo)) (x (feed ?a))) :ordering (< x y)",
        ":order (and (x < y)) :tasks (and (y (milk bo)) (and (x (feed ?a)))) :precondition (and)",
        ":SUBTASKS (AND (X (FEED?A)) ; a comment (\n (Y (Milk BO))) :Ordering (< x y)",
    ],
)
def test_a_total_order_is_plain_steps_however_it_is_written(imported, network):
    text, notes = imported(tending(network), ANIMALS)
    assert "tactic tend(A: animal) { feed(A). milk(bo). }" in text
    assert not notes


def test_a_partial_order_allows_the_same_sequences(tmp_path):
    rng = random.Random(0)
    for _ in range(40):
        order = rng.sample(range(5), 5)
        links = [pair for pair in combinations(order, 2) if rng.random() < 0.5]
        (tmp_path / "d.hddl").write_text(
            f"""(define (domain d) (:task t) {" ".join(f"(:action a{n})" for n in range(5))}
            (:method m :task (t) :subtasks (and {" ".join(f"(s{n} (a{n}))" for n in range(5))})
            :ordering (and {" ".join(f"(< s{a} s{b})" for a, b in links)})))"""
        )
        body = loader.loads(import_hddl(tmp_path / "d.hddl").text).definitions["t"][0].body
        if len(body.steps) == 1:
            written = body.steps[0].content.before
        else:
            written = list(combinations([int(step.content[1]) for step in body.steps], 2))
        assert closure(written) == closure(links)


def closure(links):
    def later(n):
        return [b for a, b in links if a == n]

    return {(n, m) for n in range(5) for m in reachable([n], later)}


def test_conditions_keep_their_meaning_and_leaving_out_only_allows_more(tmp_path):
    rng = random.Random(1)
    worlds = [dict(zip("pqrx", row, strict=True)) for row in product([False, True], repeat=4)]

    def formula(depth):
        if not depth:
            return rng.choice("pqrpqrx")
        joint = rng.choice(["and", "or", "not", "imply"])
        size = {"not": 1, "imply": 2}.get(joint, rng.randint(1, 3))
        return Struct(joint, tuple(formula(rng.randrange(depth)) for _ in range(size)))

    def hddl(term):
        if isinstance(term, str):
            return "(exists (?y) (x))" if term == "x" else f"({term})"
        return f"({term.name} {' '.join(map(hddl, term.args))})"

    def holds(term, world):
        if isinstance(term, str):
            return world[term]
        values = [holds(arg, world) for arg in term.args]
        if term.name in ("not", "imply"):
            values[0] = not values[0]
        return all(values) if term.name in ("and", ",") else any(values)

    for original in (formula(3) for _ in range(60)):
        (tmp_path / "d.hddl").write_text(
            f"""(define (domain d) (:predicates (p) (q) (r) (x)) (:task t) (:action a)
            (:method m :task (t) :subtasks (a) :precondition {hddl(original)}))"""
        )
        result = import_hddl(tmp_path / "d.hddl")
        wheres = loader.loads(result.text).definitions["t"][0].body.conditions
        assert bool(result.notes) == ("exists" in hddl(original))
        for world in worlds:
            passes = all(holds(where.formula, world) for where in wheres)
            assert passes >= holds(original, world)
            assert passes == holds(original, world) or result.notes


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        (tending(":subtasks (and (feed ?a) (milk bo))"), "any_order { feed(A). milk(bo). }"),
        (tending(":subtasks ()"), "tactic tend(A: animal) { {} }"),
        (
            tending(":constraints (not (= ?a ?b-2)) :subtasks (feed ?b-2)", "?b-2 -hen"),
            "where A != B2. feed(B2: hen).",
        ),
        (tending(":constraints (sortof ?a - hen) :subtasks (feed ?a)"), "tend(A: hen)"),
        (
            tending(":precondition (and (not (= ?b shed)) (in ?a ?b))", "?b - barn"),
            "where in(A, B), B != shed.",
        ),
        ("(:method m :parameters (?a) :task (tend ?a) :tasks (feed ?a))", "tend(A: animal)"),
        (tending(":subtasks (feed ?A-)", "?a- - hen"), "feed(A_2: hen)"),
        (PLAIN + "(:action go :parameters (?1 ?é))", "action go(V1, VÉ)."),
        (
            PLAIN + "(:action go :parameters (?x - (either hen barn) ?y - (either barn hen)))",
            "action go(X: hen_or_barn, Y: hen_or_barn).",
        ),
        (PLAIN + "(:types goat - pet)", "type goat is animal, pet = bo."),
        (PLAIN + "(:action go :effect (and (dark) (not (dark))))", "action go { effect dark. }"),
    ],
)
def test_what_is_carried_over(imported, domain, expected):
    text, notes = imported(domain, ANIMALS)
    assert expected in text
    assert not notes


def test_a_fixed_cost_counts_against_a_plan(imported):
    domain = "(:functions (total-cost) - number) (:action pay :parameters (?a - animal) "
    domain += ":effect (increase (total-cost) 2.5))" + tending(":subtasks (pay ?a)")
    _, notes = imported(domain, "(:init (= (total-cost) 0)) (:metric minimize (total-cost))")
    assert not notes
    (plan,) = abduce.loads(import_hddl("d.hddl").text).evaluate()
    assert plan.eu == pytest.approx(-2.5)


def test_states_are_assumed_only_without_an_initial_state(imported):
    domain = tending(":precondition (and (dark) (hungry ?a)) :subtasks (feed ?a)")
    assert "abducible in(_, _). abducible dark." in imported(domain, ANIMALS)[0]
    text, _ = imported(domain, ANIMALS + "(:init (hungry ada) (Hungry ADA) (not (hungry bo)))")
    assert "abducible" not in text
    assert text.count("hungry(ada).") == 1
    assert "hungry(bo)" not in text


def test_only_a_problem_makes_an_unknown_name_a_mistake(imported):
    imported(PLAIN + "(:constants shed - barn)", "(:objects ada - hen)")
    closed, opened = (
        Types(loader.loads(import_hddl("d.hddl", problem).text).types)
        for problem in ("p.hddl", None)
    )
    assert closed.fits("ada", "animal")
    assert not closed.fits("adda", "animal")
    assert opened.fits("stable", "barn")
    assert not opened.fits("shed", "animal")


def test_every_keyword_of_tac_can_be_a_name(imported):
    grammar = (ROOT / "grammar/tac.lark").read_text(encoding="utf-8")
    words = {*re.findall(r'"([a-z_]+)"', grammar), "true", "false", "utility", "between", "abs"}
    words = sorted(words - {"and", "or", "not", "is", "mod"})

    def each(pattern):
        return " ".join(pattern.replace("W", word) for word in words)

    start = f"(define (domain farm) (:types {each('W')}) (:task t) (:action a)"
    method = "(:method m :parameters (?x) :task (t)"
    for x in "", "?x":
        atoms = f"(and {each(f'(W {x})')})"
        imported(
            f"""{start} {each(f"(:action W :parameters ({x}))")} {method} :ordered-tasks {atoms})
            {method} :tasks (and {each(f"(W (W {x}))")} (end (a)))
            :order (and {each("(< W end)")})))"""
        )
        ordered, _ = loader.loads(import_hddl("d.hddl").text).definitions["t"]
        assert [name_of(step.content) for step in ordered.body.steps] == words
        for init in "", "(:init)", f"(:init {each('(W W)' if x else '(W)')})":
            imported(
                f"""{start} (:predicates {each(f"(W {x})")}) {method} :precondition {atoms})
                (:action b :parameters (?x) :precondition {atoms} :effect {atoms}))""",
                f"(:objects {each('W - W')}) {init}",
            )


@pytest.mark.parametrize(
    ("domain", "problem", "note"),
    [
        (tending(":precondition (exists (?b) (in ?a ?b))"), "", "d.hddl:7: left out `(exists"),
        (tending(":precondition (not (in ?a ?b))", "?b - barn"), "", "gives `?b` a value"),
        (tending(":precondition (hungry ?h)", "?h - hen"), "", "the type `hen` of `?h`"),
        (tending(":constraints (not (sortof ?a - hen))"), "", "cannot test a type"),
        (tending(":constraints (sortof ?a - barn)"), "", "also of the type `barn`"),
        (tending(":precondition (> (eggs ?a) 2)"), "", "not a number"),
        (tending(":effect (dark)"), "", "left out `:effect`"),
        (tending(":causal-links ()"), "", "left out `:causal-links`"),
        (PLAIN + tending(":subtasks (milk ada)"), ANIMALS, "`milk(ada)` has a constant of the"),
        (tending(":subtasks (tend ?a)"), "", "left out the method `m`: `tend(A)` can never"),
        (PLAIN + "(:task idle)", "", "left out `idle`: it has no method"),
        (PLAIN + "(:action go :precondition (or (dark) (not (dark))))", "", "only require states"),
        (PLAIN + "(:action go :effect (when (dark) (not (dark))))", "", "no `when`"),
        (PLAIN + "(:action go :effect (increase (total-cost) (toll)))", "", "only a fixed cost"),
        (PLAIN + "(:action dark)", "", "d.hddl:3: renamed the predicate `dark` to `is_dark`"),
        (PLAIN + "(:derived (dark) (dark))", "", "`:derived` is not imported"),
        (PLAIN, "(:goal (dark))", "p.hddl:2: left out `(:goal (dark))`"),
        (PLAIN, "(:init (= (eggs a) 1) (= (eggs b) 2))", "1 more of its values"),
        (PLAIN, ANIMALS + "(:htn :tasks (tend ada))", "p.hddl:2: left out the `:htn`"),
        (PLAIN, "(define (problem p) (:domain zoo))", "p.hddl:1: the problem is for the domain"),
        (tending(":subtasks (milk bo)"), None, "`bo` has no type"),
    ],
)
def test_what_is_not_carried_over_is_reported(imported, domain, problem, note):
    (reported,) = imported(domain, problem)[1]
    assert note in reported


def test_the_default_goals_are_the_topmost_tasks(imported):
    chooser = """(:task top) (:task rest) (:task chores :parameters (?a - animal))
        (:method a :task (top) :subtasks (and (top) (rest)))
        (:method b :parameters (?a - hen) :task (top) :subtasks (chores ?a))
        (:method c :parameters (?a - hen) :task (rest) :subtasks (feed ?a))
        (:method d :parameters (?a - hen) :task (chores ?a) :subtasks (tend ?a))"""
    imported(PLAIN + chooser, ANIMALS + "(:htn :tasks (tend ada))")
    assert import_hddl("d.hddl").goals == ("rest", "chores")
    assert import_hddl("d.hddl", "p.hddl").goals == ("tend", "rest", "chores")
    assert import_hddl("d.hddl", goals="Top").goals == ("top",)
    with pytest.raises(abduce.Error, match="did you mean `chores`"):
        import_hddl("d.hddl", goals=["chore"])


@pytest.mark.parametrize(
    ("domain", "line", "message"),
    [
        ("", None, "is empty"),
        ("action a.", 1, "expected `(define"),
        ("(define (problem p))", 1, "the domain's file comes first"),
        ("(:action a :effect (dark)\n(:action b)", 7, "never closed"),
        ("(:action a :effect (dark)))\n(:action b)", 7, "`)` too many"),
        ("(:action a) :effect (dark)", 7, "`)` too many"),
        ("(:action a :effect (dark) (dark))", 7, "inside one `(and"),
        ("(:action a :effect :precondition ())", 7, "has no value"),
        ("(:action a :efect (dark))", 7, "did you mean `:effect`"),
        ("(:actoin a)", 7, "did you mean `:action`"),
        ("(:action a :effect (drak))", 7, "did you mean `dark`"),
        ("(:action a :effect (hungry))", 7, "takes 1 argument, not 0"),
        ("(:action a :effect (hungry ?x))", 7, "`?x` is not a parameter"),
        ("(:action a :parameters (?x - gaot))", 7, "did you mean `goat`"),
        ("(:action a :parameters (?x ?X))", 7, "declared twice"),
        ("(:action Feed)", 7, "first declared at d.hddl:5"),
        ("(:action mod)", 7, "an operator"),
        ("(:action a\u200b)", 7, "invisible character"),
        ("(:types animal - hen)", 2, "each a subtype of the other"),
        ("(:method m)", 7, "has no `:task`"),
        ("(:method m :parameters (?a) :task (feed ?a))", 7, "is an action"),
        (tending(":tasks (x (feed ?a)) :order (< x y)"), 7, "`y` is not the label"),
        (tending(":tasks (x (feed ?a)) :order (< x x)"), 7, "circle: x < x"),
        (tending(":tasks () :subtasks ()"), 7, "given twice"),
        pytest.param("(" * 5000 + ")" * 5000, 1, "nested more than", id="deep"),
        pytest.param(" " * 5_000_001, None, "the limit", id="long"),
    ],
)
def test_a_mistake_is_named_with_its_line(imported, domain, line, message):
    with pytest.raises(abduce.Error) as raised:
        imported(domain)
    assert message in str(raised.value)
    assert raised.value.line == line


def mutated(text, rng):
    """Swap, drop or add a word or a whole form, so that most results get past the brackets."""
    text = re.sub(";.*", "", text)
    words = re.findall(r"\([^()]*\)|[()]|[^\s()]+", text)
    odd = (
        "() (and) (or) (not) - = ? 7 'x' a\\b % either object mod true É (= ?v ?t) (either cup pot)"
    )
    pool = [*words, *re.findall(r"\([^()]*\)|\S+", odd), *re.findall(r"[^\s()]+", text)]
    for _ in range(rng.randint(1, 2)):
        place, new = rng.randrange(len(words)), rng.choice(pool)
        old = rng.choice(re.findall(r"[^\s()]+", words[place]) or [words[place]])
        match rng.randrange(5):
            case 0:
                del words[place]
            case 1:
                words.insert(place, new)
            case 2:
                words[place] = new
            case 3:
                words[place] = words[place].replace(old, new)
            case _:
                words = [
                    re.sub(rf"(?<![^\s(]){re.escape(old)}(?![^\s)])", lambda _, new=new: new, w)
                    for w in words
                ]
    return " ".join(words)


def test_a_damaged_file_gives_an_error_or_a_knowledge_base(imported):
    rng = random.Random(2)
    domain, problem = CAFE.read_text(encoding="utf-8"), MORNING.read_text(encoding="utf-8")
    outcomes = set()
    for _ in range(250):
        texts = rng.choice(
            [(mutated(domain, rng), rng.choice([problem, None])), (domain, mutated(problem, rng))]
        )
        try:
            imported(*texts)
            outcomes.add("loads")
        except abduce.Error as error:
            outcomes.add("placed" if error.line else str(error))
    assert outcomes == {"loads", "placed"}
