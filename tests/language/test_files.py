import random
from dataclasses import replace

import pytest

from proofcheck.language.errors import InputError
from proofcheck.language.files import Source, bundled_files
from proofcheck.language.notation import plain
from proofcheck.language.problem import load_problem
from proofcheck.language.proof import load_proof

CLEAN = """vectors = ["u"]
[scalars]
gamma = "> 0"
eta = "0.1"
[[step]]
name = "one"
claim = "gamma*eta*norm(u) >= 0"
"""
STEP = '\n[[step]]\nname = "one"\nclaim = "1 > 0"\n'


def load(text, **settings):
    return load_proof(Source("file.toml", text), settings)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" = ", "\xa0= ").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("gamma", "γ").encode(),
        CLEAN.replace('"0.1"', "0.1").encode(),
        CLEAN.replace('["u"]', '"u"').encode(),
        CLEAN.replace("[[step]]", "[step]").rstrip().encode(),
    ],
)
def test_files_as_people_save_them_mean_the_same(tmp_path, content):
    path = tmp_path / "my proof (2).toml"
    path.write_bytes(content)
    assert replace(load_proof(path), source="", spellings={}) == replace(load(CLEAN), source="", spellings={})


def test_a_greek_word_inside_a_string_is_left_alone():
    assert load('note = """\nγ = 1"""\n# β = 2' + STEP).note == "γ = 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is no step"),
        ("vector = []" + STEP, "vector: unknown key. Did you mean `vectors`?"),
        ("[scalars]\nx = > 0" + STEP, "line 2"),
        ('vectors = ["x"]\n[scalars]\nx = "real"' + STEP, "scalars.x: `x` is declared twice"),
        ('[scalars]\n"γ" = "1"\ngamma = "2"' + STEP, "declared twice"),
        ('vectors = ["a b"]' + STEP, "cannot be a name"),
        ('[scalars]\nvectors = ["u"]' + STEP, "top of the file"),
        ('[scalars]\na = "b"\nb = "a"' + STEP, "depends on itself"),
        ('[scalars]\na = "1/0"' + STEP, "has no value"),
        ("[scalars]\na = true" + STEP, "scalars.a: expected text"),
        ('random = ["z"]' + STEP, "random[1]: `z` is not declared"),
        ('[functions]\nf = { smoth = "1" }' + STEP, "Did you mean `smooth`?"),
        ('[define]\na = "b"\nb = "1"' + STEP, "define it above"),
        (STEP + 'using = ["one"]', "step[1].using[1]: `one` is not an assumption or an earlier step"),
        (STEP + STEP, "step[2].name"),
        ('[[step]]\nname = "one"', "`claim` is missing"),
        ('loss = "theta^2"', "Use `proofcheck derive`"),
        ("a = " + "[" * 100_000, "file.toml"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_file_is_refused_with_its_key(text, message):
    with pytest.raises(InputError, match=r"^file\.toml: ") as error:
        load(text)
    assert message in str(error.value)


def test_unreadable_files_are_refused(tmp_path):
    (tmp_path / "big.toml").write_text("#" * 1_000_001)
    (tmp_path / "wide.toml").write_text(CLEAN, encoding="utf-16")
    for name, message in [
        ("big.toml", "1 MB"),
        ("wide.toml", "UTF-8"),
        ("none.toml", "no such file"),
        ("", "cannot read"),
    ]:
        with pytest.raises(InputError, match=message):
            load_proof(tmp_path / name)


def test_set_replaces_a_value_and_respects_a_condition():
    gamma, eta = load(CLEAN, γ="2*eta", eta=0.25).scalars
    assert (plain(gamma.value), plain(eta.value)) == ("2*eta", "1/4")
    assert plain(load(CLEAN, eta="> 1").scalars[1].condition) == "eta > 1"
    with pytest.raises(InputError, match="the value -1 breaks the condition `> 0`"):
        load(CLEAN, gamma=-1)
    with pytest.raises(InputError, match="Did you mean `gamma`"):
        load(CLEAN, gama=1)


def test_a_repeated_abbreviation_does_not_blow_up():
    defines = "".join(f'x{k} = "x{k - 1} + x{k - 1}"\n' for k in range(1, 300))
    proof = load(f'[scalars]\nx0 = "real"\n[define]\n{defines}[[step]]\nclaim = "x299 >= 0"')
    assert plain(proof.steps[0].claim) == "x299 >= 0"


def test_a_mangled_file_loads_or_gets_an_input_error():
    rng, refused = random.Random(0), 0
    texts = [path.read_text(encoding="utf-8") for path in bundled_files().values()]
    junk = [*'"[]{}=,\n#-^0', "[[", "true", "1979-05-27", "inf", '""', "[]", "γ", ".", "[expect]", "= {}", "= [[1]]"]
    for _ in range(1500):
        text = rng.choice(texts)
        lines = text.splitlines()
        first, second = rng.randrange(len(lines)), rng.randrange(len(lines))
        at = rng.randrange(len(lines[first]) + 1)
        lines[first] = rng.choice(
            [
                lines[first][:at] + rng.choice(junk) + lines[first][at + rng.randrange(3) :],
                lines[first].partition("=")[0] + "=" + rng.choice([lines[second].partition("=")[2], *junk]),
                "",
            ]
        )
        try:
            (load_problem if "\nloss =" in text else load_proof)(Source("fuzz", "\n".join(lines)))
        except InputError:
            refused += 1
    assert 300 < refused < 1400
