import gzip
import io
import zipfile
from itertools import product

import numpy as np
import pytest

import cmdp

CLEAN = """\
state,action,next_state,probability,reward
0,0,0,0.25,4
0,0,1,0.75,1200.5
0,1,2,1,-2
1,0,1,1,0.5
1,1,0,1,0
2,0,2,1,1
2,1,1,1,3
"""
TRANSITIONS = [[[0.25, 0.75, 0], [0, 0, 1]], [[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 0]]]
REWARDS = [[901.375, -2], [0.5, 0], [1, 3]]
HEADER, *ROWS = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="model.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cmdp.read_model(tmp_path / name)

    return read


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": ("Modèle à l'étude\n" + CLEAN).encode("cp1252"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal comma": EUROPEAN,
    "grouped": EUROPEAN.replace("1200,5", "1.200,5"),
    "quoted grouping": CLEAN.replace("1200.5", '"1,200.5"'),
    "title and empty rows": "My model, version 2\n\n" + CLEAN.replace("\n1,0", "\n\n,,,,\n1,0") + "\n\n",
    "capitals": CLEAN.replace(HEADER, "State,ACTION,Next State,Probability,Reward"),
    "columns reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "rows reversed": "\n".join([HEADER, *ROWS[::-1]]),
    "extra column": CLEAN.replace("\n", ",note\n"),
    "repeated rows": CLEAN.replace("2,1,1,1,3", "2,1,1,0.5,2\n2,1,1,0.5,4"),
    "percent and ratio": CLEAN.replace("0.25", "25%").replace("0.75", "3/4"),
    "ids as floats": CLEAN.replace("\n2,", "\n2.0,"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    (mdp,) = read(content).model
    assert mdp.transitions.tolist() == TRANSITIONS
    assert mdp.rewards.tolist() == REWARDS


def test_a_table_may_be_gzipped(read):
    assert read(gzip.compress(CLEAN.encode()), "model.csv.gz").model[0].rewards.tolist() == REWARDS


@pytest.mark.parametrize(("low", "high"), [("0", "100000"), ("9", "10"), ("high", "low"), ("é", "ü")])
def test_any_two_ids_are_two_states_with_their_labels(read, low, high):
    file = read(f"state,next_state,probability,reward\n{high},{low},1,1\n{low},{low},1,0\n")
    assert file.states == (low, high)
    assert file.model[0].rewards.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *product(["\u22121", "é", "€", "\u2013", "→", "状態", "°±§"], ["utf-8", "utf-16", "utf-16-le"]),
        *product(["é", "éé", "€", "\u2013", "°±§"], ["cp1252"]),
    ],
)
def test_a_short_table_is_not_taken_for_another_encoding(read, label, encoding):
    assert read(f"s,to,p\n0,{label},1\n".encode(encoding)).states == ("0", label)


def test_a_unicode_minus_is_a_minus(read):
    assert read("s,to,p,r\na,a,1,\u22121\n").model.rewards.item() == -1


def test_a_state_seen_only_as_a_target_absorbs_and_a_missing_action_is_never_chosen(read):
    file = read("state,action,next_state,probability,reward\na,go,b,1,-1\nb,stop,end,1,-2\n")
    best = cmdp.plan(file.model[0], 5)
    assert best.policy[0, :2].tolist() == [file.actions.index("go"), file.actions.index("stop")]
    assert cmdp.total_reward(best.value, 5) == pytest.approx((-3 - 2 + 0) / 3)
    for said in ("absorbing, with reward 0: end", "never chosen", "uniformly"):
        assert said in " ".join(file.notices)


@pytest.mark.parametrize("third", ["0.33", "0.333", "0.333333"])
def test_rounded_probabilities_are_renormalised(read, third):
    file = read("state,next_state,probability\n" + "".join(f"0,{state},{third}\n" for state in range(3)))
    assert file.model[0].transitions[0, 0] == pytest.approx([1 / 3] * 3, abs=1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace("0.25", "0.5").replace("0.75", "0.4"),
            r"row 2: .* state 0, action 0 sum to 0.9, not 1 \(rows 2, 3",
        ),
        (CLEAN.replace("0.75", "0.74"), "row 2: .* sum to 0.99"),
        (CLEAN.replace("0.25", "1.2").replace("0.75", "-0.2"), "row 3: the probability -0.2 is negative"),
        (CLEAN.replace("-2", "NaN"), "row 4: reward 'NaN' is not a finite number"),
        (CLEAN.replace("-2", "1e999"), "row 4: reward '1e999' is not a finite number"),
        (CLEAN.replace("-2", "1_0"), "row 4: reward '1_0'"),
        (CLEAN.replace("-2", ""), "row 4: the reward is missing"),
        (CLEAN.replace("0.25", "0,25"), "row 2: 6 cells under 5 headings; a decimal comma"),
        ("state;next_state;probability;reward\n0;0;1;1,234\n", "row 2: reward '1,234' may be a decimal or thousands"),
        (EUROPEAN.replace("1200,5", "1.200"), "row 3: reward '1.200' may be"),
        (CLEAN.replace("probability", "chance"), "needs a column for probability; row 1 has"),
        (CLEAN.replace("reward", "p"), "row 1: the columns 'probability' and 'p' both"),
        ("\n".join(ROWS), "needs a column for state"),
        (HEADER, "no rows"),
        ("", "empty"),
        (b"PK\x03\x04\x00\x00\xff\x81\x00", "not a text table"),
        ("state,next_state,probability\n" + "".join(f"{n},{n},1\n" for n in range(10_001)), "the limit is"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_bad_table_is_refused_by_file_and_row(read, content, message):
    with pytest.raises(cmdp.ModelError, match=rf"model\.csv.*{message}"):
        read(content)


def test_the_start_distribution_comes_from_the_file_beside_it(read, tmp_path):
    (tmp_path / "initial.csv").write_text("idstate,probability\n2,0.75\n0,0.25\n")
    assert read(CLEAN).model[0].initial.tolist() == [0.25, 0, 0.75]
    (tmp_path / "initial.csv").write_text("idstate,probability\n2,0.75\n7,0.25\n")
    with pytest.raises(cmdp.ModelError, match=r"initial\.csv, row 3: state '7' does not occur in model\.csv"):
        read(CLEAN)


def npz(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def test_arrays_may_have_a_context_axis_and_rewards_for_each_transition(read):
    model = cmdp.random_cmdp(2, 4, 3, np.random.default_rng(0))
    paid = np.arange(48.0).reshape(4, 3, 4)
    for given, expected in [
        (model.rewards, model.rewards),
        (model.rewards[0], model.rewards),
        (paid, (paid * model.transitions).sum(-1)),
    ]:
        file = read(npz(transitions=model.transitions, rewards=given, initial=model.initial[0]), "m.npz")
        assert file.model.rewards == pytest.approx(expected)
        assert file.model.transitions == pytest.approx(model.transitions)
    single = read(npz(tx_mat=np.float32(TRANSITIONS), r_mat=REWARDS, d_0=[0, 1, 0]), "m.npz").model
    assert (single.transitions.tolist(), single.initial.tolist()) == ([TRANSITIONS], [[0, 1, 0]])


def test_one_reward_under_different_chances_is_read_as_one_number(read):
    rows = [(share / 100, (100 - share) / 100) for share in range(1, 100)]
    table = "".join(f"{k},{s},{to},{p},7.7\n" for k, row in enumerate(rows) for s in "01" for to, p in enumerate(row))
    arrays = npz(transitions=[[[row]] * 2 for row in rows], rewards=np.full((99, 2, 1, 2), 7.7))
    for file in (read("context,s,to,p,r\n" + table), read(arrays, "m.npz")):
        assert set(file.model.rewards.flat) == {7.7}


def test_a_row_of_zeros_is_a_missing_action(read):
    file = read(npz(transitions=[[[0], [1]]], rewards=[[5, 1]]), "m.npz")
    assert cmdp.plan(file.model[0], 1).policy.tolist() == [[1]]


def declaring(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("transitions.npy", header.getvalue())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npz(P=TRANSITIONS, R=REWARDS), "needs arrays named transitions and rewards, but holds P, R"),
        (npz(transitions=np.swapaxes(TRANSITIONS, 0, 1), rewards=REWARDS), r"must be \[state, action, next_state\]"),
        (npz(transitions=TRANSITIONS, rewards=np.transpose(REWARDS)), r"rewards has shape \(2, 3\)"),
        (npz(transitions=np.multiply(TRANSITIONS, 0.9), rewards=REWARDS), r"transitions\[0, 0\] sums to 0.9"),
        (npz(transitions=TRANSITIONS, rewards=np.full((3, 2), np.nan)), r"rewards\[0, 0\] is nan"),
        (npz(transitions=np.array([None]), rewards=REWARDS), "must hold real numbers"),
        (npz(transitions=TRANSITIONS, rewards=REWARDS)[:200], "not a readable"),
        (declaring((10**6, 10, 10**6)), "the limit is"),
        (declaring((3, 2, 3)), "not a readable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arrays_are_refused_by_file_and_entry(read, content, message):
    with pytest.raises(cmdp.ModelError, match=rf"m\.npz: .*{message}"):
        read(content, "m.npz")
