"""Several files, --start and checkpoints, in one process."""

from harness import run
from parts import PartsTest, measurements

WHOLE = ("whole.csv", "--sequence", "part")


class SeveralFiles(PartsTest):
    def assert_like_one_file(self, files, *options):
        fit = self.json("fit", *files, *options, "-o", "model.json")
        self.assert_same_fit(fit, self.json("fit", *WHOLE, *options))
        score, expected = (self.json("score", "model.json", *data) for data in (files, WHOLE))
        self.assertEqual(score["sequence_lengths"], expected["sequence_lengths"])
        self.assert_close(score["sequence_scores"], expected["sequence_scores"])
        self.assert_close(score["log_likelihood"], fit["log_likelihood"])
        return fit

    def test_each_file_is_a_sequence(self):
        files = self.uneven_parts()
        self.assertEqual(self.assert_like_one_file(files, "--states", 2)["sequences"], 3)
        self.assert_like_one_file(files, "--states", 1, "--transform", "diff")

    def test_the_symbols_are_those_of_all_files(self):
        fit = self.assert_like_one_file(self.symbol_parts(), "--states", 2)
        self.assertEqual(fit["symbols"], ["cloud", "fog", "hail", "rain", "sun", "wind"])

    def test_the_family_suits_all_files(self):
        codes = [self.rng.choice("01") for _ in range(60)]
        for last, family in ((["2", "0", "2", "2"] * 9, "categorical"), (["0.5"], "gaussian")):
            fit = self.assert_like_one_file(self.parts([codes, last]), "--states", 1)
            self.assertEqual(fit["family"], family)

    def test_the_columns_suit_all_files(self):
        quiet = [f"7,{x},0" for x in measurements(self.rng, 80)]
        busy = [f"9,{x},{self.rng.random()}" for x in measurements(self.rng, 40)]
        fit = self.json("fit", *self.parts([quiet, busy], "unit,x,y"), "--states", 1)
        self.assertEqual(fit["columns"], ["x", "y"])

    def test_the_alphabet_suits_all_fasta_files(self):
        files = self.write(">a\nGATTACA\n", "a.fa"), self.write(">b\nMKLLEEF\n>c\nMF\n", "b.fa")
        fit = self.json("fit", *files, "--states", 1)
        self.assertEqual(fit["symbols"], list("ACEFGKLMT"))
        counts = [3, 1, 2, 2, 1, 1, 2, 2, 2]
        self.assert_close(fit["parameters"]["probabilities"], [[n / 16 for n in counts]])
        self.fails(["fit", files[0], self.write("x\n1\n")], "data.csv is not FASTA")

    def test_faults_name_their_file(self):
        files = self.parts([["1", "4", "2"], ["3", "-1"]])
        self.fails(["fit", *files, "--family", "poisson", "--states", 1], "part-1.csv, line 3")
        self.fails(["fit", *files, "absent.csv"], "absent.csv")
        self.fails(["fit", *files, self.write("y\n1\n")], "data.csv, line 1", "same header")
        self.fails(["fit", *files, "-o", files[1]], "would replace the data", code=2)

    def test_an_absent_library_is_named(self):
        absent = {"MARKOV_MPI_LIBRARY": str(self.folder / "absent.so")}
        arguments = ["fit", *self.uneven_parts(), "--mpi"]
        self.fails(arguments, "needs libmarkov_mpi", "absent.so", environment=absent)


class Continuing(PartsTest):
    def test_a_start_takes_the_place_of_the_search(self):
        files = self.uneven_parts()
        rough = self.json("fit", *files, "--states", 2, "--max-rounds", 1, "-o", "start.json")
        fit = self.json("fit", *files, "--start", "start.json")
        self.assertEqual(fit["states"], 2)
        self.assertLessEqual(fit["starts"], 1)
        self.assertGreater(fit["log_likelihood"], rough["log_likelihood"])

    def test_an_impossible_start_names_the_row(self):
        files = self.model_without_wind()
        self.fails(["fit", *files, "--start", "start.json"], "part-1.csv, line 3", "zero")

    def test_resuming_carries_on(self):
        files = self.uneven_parts()
        self.succeeds("fit", files[2], "--states", 3, "--max-rounds", 1, "-o", "start.json")
        fit = ["fit", *files, "--start", "start.json"]
        resume = ["--resume", "-o", "model.json"]
        first = self.succeeds(*fit, *resume, "--max-rounds", 3)
        self.assertIn("begins afresh", first.stderr)
        self.assertIn("--resume continues from model.json.checkpoint", first.stdout)
        resumed = self.json(*fit, *resume)
        self.assertIn("resumed from round 3 of model.json.checkpoint", resumed["notices"])
        self.assert_same_fit(resumed, self.json(*fit))
        other = run("fit", files[0], *fit[-2:], *resume, folder=self.folder)
        self.assertEqual(other.returncode, 1)
        self.assertIn("model.json.checkpoint", other.stderr)

    def test_misuse(self):
        files = self.uneven_parts()
        for options, phrase in (
            (["--resume", "-o", "m.json"], "give --states one number"),
            (["--states", "2..3", "--checkpoint", "c"], "give --states one number"),
            (["--states", 2, "--resume"], "--resume needs"),
            (["--states", 2, "--checkpoint-rounds", 1], "needs --checkpoint"),
            (["--states", 2, "--checkpoint", files[2]], "would replace part-2.csv"),
            (["--states", 2, "--checkpoint", "./m", "-o", "m"], "would replace m"),
        ):
            self.fails(["fit", *files, *options], phrase, code=2)
