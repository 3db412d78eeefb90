"""Writes each fuzz target's first inputs to FOLDER/TARGET/, and its words to FOLDER/TARGET.dict."""

import argparse
import json
import re
import shutil
import struct
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
HALVES = [[0.5, 0.5], [0.25, 0.75]]
OVERFLOWING = [[1000, 2.0**63], [0.25, -1]]
EXPLOSIVE = [[2**31, 0.5], [0.25, 0.75]]
IDENTITY = [[1, 0], [0, 1]]


def document(kind, **keys):
    return {"format": "libmarkov", "version": 1, "kind": kind, **keys}


def model(family, keys=None, **parameters):
    parameters = {"transitions": HALVES} | parameters
    return document("hmm", family=family, **keys or {}, parameters=parameters)


def library_files():
    gaussian = model("gaussian", initial=[1, 0], means=[0, 9], covariances=[1, 2])
    layer = {"weights_0": IDENTITY, "biases_0": [0, 1]}
    normalised = {"scale_1": [1, 1], "shift_1": [0, 0]}
    fit = {"options": "OPTIONS", "data": "DATA"}
    counts = ["starts", "agreeing_starts", "collapsed_starts"]
    counts += ["unused_states", "floored_states", "ridged_states"]
    run = dict.fromkeys(counts, 0) | {"rounds": 2, "gain": 1, "longest_stride": 4}
    run |= {"occupancy": [6, 4], "model": gaussian}
    forms = {"full": [IDENTITY] * 2, "diag": HALVES, "spherical": [1, 2], "tied": IDENTITY}
    files = [
        *(
            model("gaussian", {"covariance": form}, means=HALVES, covariances=values)
            for form, values in forms.items()
        ),
        model("poisson", {"column_names": ["n"]}, rates=[0, 3e4]),
        model("categorical", {"symbol_names": ["a", "é"]}, probabilities=HALVES),
        model("multinomial", probabilities=HALVES),
        model("gaussian_mixture", weights=HALVES, means=IDENTITY, covariances=HALVES),
        model("regression", intercepts=[0, 1], coefficients=HALVES, variances=[1, 2]),
        model("regression", intercepts=[0, 1], lag_coefficients=HALVES, variances=[1, 2]),
        model("regression", intercepts=[-1, 1], lag_coefficients=EXPLOSIVE, variances=[2.0**63, 2]),
        model("regression", intercepts=[1e160, 1], lag_coefficients=OVERFLOWING, variances=[1, 2]),
        model("student_t", locations=[0, 1], scales=[1, 2], degrees_of_freedom=[3, 1e9]),
        model("log_normal", log_means=[0, 1], log_variances=[1, 2]),
        model("zero_inflated_gamma", shapes=[1, 2], scales=[1, 2], zero_probabilities=[0, 0.5]),
        model("von_mises", means=[0, 1], concentrations=[0, 1e3]),
        model("negative_binomial", means=[1, 9], dispersions=[0.1, 5]),
        model("gamma,bernoulli", shapes_0=[1, 2], scales_0=[1, 2], probabilities_1=[0, 0.5]),
        model("exponential,categorical", rates_0=[1, 2], probabilities_1=HALVES),
        model("network", {"layers": "dense:2"}, **layer, state_priors=HALVES[0], window=[1, 0]),
        model("likelihood", transitions=[HALVES, IDENTITY]),
        model("likelihood", {"covariate_names": ["v"]}, transition_slopes=[[[0, 1], [2, 0]]]),
        model(
            "log_likelihood",
            transitions=[0.5, 0.5, 1],
            transition_starts=[0, 2, 3],
            transition_targets=[0, 1, 0],
        ),
        document(
            "network",
            inputs=2,
            layers="dense:2,batch_norm:0.1,leaky_relu:0.2",
            loss="cross_entropy",
            parameters=layer
            | normalised
            | {"running_mean_1": [0, 1], "running_variance_1": [1, 2]},
        ),
        document(
            "network",
            inputs=2,
            layers="recurrent:2,layer_norm,tanh",
            loss="squared_error",
            parameters=layer | normalised | {"recurrent_weights_0": HALVES},
        ),
        document(
            "stream",
            model="MODEL",
            lag=1,
            steps=5,
            log_likelihood=-3.5,
            remainder=0,
            filtered=[0.5, 0.5, -400, 1],
            rows=["NaN", 1],
        ),
        document("checkpoint", **fit, stage="begun"),
        document("checkpoint", **fit, **run, stage="final"),
        document("checkpoint", **fit, **run, previous_model=gaussian, stage="running"),
    ]
    return [json.dumps(file, separators=(",", ":")) for file in files]


def npy(version, kind, fortran_order, shape, values):
    header = repr({"descr": kind, "fortran_order": fortran_order, "shape": shape}).encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + values


ROWS = [
    "x\n1\n\n2.5\nNA\n",
    "!J\n1\n2\n",
    'Flow\n\ndate,x\nday,m/s\n2024-02-01T09:30Z,"1,234.5"\n# gap\n1 Feb 2024,5%\n',
    "!s\nsep=;\r\ns;x\r\na;1,5\r\nb;-2\r\n",
    '!Z\nx\ty\tnote\n1\ta\t"two\nlines"\n3\t1\t\'=1\n',
    "!Y\nA\nt\nC\n",
    "x,note\n1,a\n2,b\n3,c\n4,d\n",
    b"x,unit\n1,\xb0C\n2,\xb0C\n",
]
BANNER = "%%MatrixMarket matrix "
CHAIN_WORDS = ["cli/reading/*", "cli/matrix.cpp", "cli/edges.cpp"]

# Each target's inputs, and the sources whose words they may hold.
TARGETS = {
    "model": (library_files(), ["io/*", "model/layers.cpp", "model/network.cpp", "model/*/*"]),
    "table": (
        [
            *ROWS,
            "!slvrd\ns,l,v,x\na,0,1,2\na,,2,4\nb,1,0,3\n",
            "# t x\n0 $1\n1 €2\n2 4e1\nTotal 43\n\nSource: our own\n",
            ",Open,High,Low,Close\n20240101,2,3,1,2\n20240102,2,9,1,7\n20240103,7,8,3,4\n",
            "!L\nid|y|z\n1|0.5|a\n1|0.7|b\n2|0.1|a\n",
            "year,x\n" + "".join(f"{2000 - row},{row * row % 7}\n" for row in range(45)),
            "x;y\n1.234,5;1\n1.000;3\n".encode("utf-16"),
        ],
        ["cli/reading/*", "cli/series/*"],
    ),
    "follow": (ROWS, ["cli/reading/*"]),
    "fasta": (
        [
            ">one first\nACGT\nnnac\n>two\r\nAUG-\r\n",
            "; a protein\n>\nMKVLX*\n>empty\n",
            "!Y\n>a\nAC\ntT\n",
            ">a\nACGT\n".encode("utf-16"),
        ],
        ["cli/series/alphabet.cpp"],
    ),
    "npy": (
        [
            npy(1, "<f8", False, (2, 2), struct.pack("<4d", 0.5, 0.5, 0, 1)),
            npy(2, ">i2", True, (3, 2), struct.pack(">6h", 1, 5, 2, -7, 0, 3)),
            b"!rd\n" + npy(3, "<f2", False, (3,), struct.pack("<3e", 1, 2.5, float("nan"))),
            b"!C\n" + npy(1, "|b1", False, (4,), bytes([1, 0, 0, 1])),
        ],
        ["cli/npy.cpp"],
    ),
    "matrix": (
        [
            "0.5 0.5\n0.25 0.75\n",
            ",a,b\nb,10%,90%\na,100%,0%\n",
            "!n\n,a,b,Total\na,1,3,4\nb,2,0,2\nTotal,3,3,6\n",
            "!T\na;b;note\n0,5;1;x\n0,5;0;y\n",
            "!p\n1\t2\n1\t0\n0\t0\n",
        ],
        CHAIN_WORDS,
    ),
    "edges": (
        [
            "from,to\na,b\nb,a\n",
            "!p\n# FromNodeId\tToNodeId\n1\t2\n2\t30\n",
            "weight;target;source\n0,5;a;b\n2;b;a\n",
            "!yT\nx,y,z\na,b,1\nb,a,2\n",
        ],
        CHAIN_WORDS,
    ),
    "matrix-market": (
        [
            BANNER + "coordinate real general\n% a comment\n2 2 3\n1 1 0.5\n1 2 0.5\n2 1 1\n",
            "!p\n" + BANNER + "coordinate pattern symmetric\n3 3 2\n2 1\n1 1\n",
            "!nT\n" + BANNER + "array integer symmetric\n2 2\n1\n2\n3\n",
        ],
        ["cli/matrix_market.cpp"],
    ),
}


def dictionary(patterns):
    """The short string literals of the sources."""
    words = set()
    for path in (path for pattern in patterns for path in SOURCE.glob(pattern)):
        for literal in re.findall(r'"((?:[^"\\\n]|\\.)*)"', path.read_text(encoding="utf-8")):
            word = re.sub(r"\\u([0-9A-F]{4})", lambda code: chr(int(code[1], 16)), literal)
            if 0 < len(word) <= 20 and "\\" not in word and not word.endswith(".hpp"):
                words.add(word)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in escaped)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    for target, (inputs, patterns) in TARGETS.items():
        folder = arguments.folder / target
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for number, content in enumerate(inputs):
            content = content.encode() if isinstance(content, str) else content
            (folder / str(number)).write_bytes(content)
        folder.with_suffix(".dict").write_text(dictionary(patterns))


if __name__ == "__main__":
    main()
