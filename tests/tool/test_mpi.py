"""The tool under the mpirun that MARKOV_MPIEXEC names."""

import json
import os
import signal
import subprocess
import time

from harness import TOOL, strict_json
from parts import PartsTest, measurements

TIMEOUT = 120


class MpiTest(PartsTest):
    def launch(self, ranks, *arguments, script='exec "$@"'):
        """Each rank runs the tool through the shell script."""
        command = [os.environ["MARKOV_MPIEXEC"], "-n", ranks, "sh", "-c", script, "sh", TOOL]
        job = subprocess.Popen(
            [*map(str, command), *map(str, arguments), "--device", "cpu"],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.terminate)
        return job

    def shared(self, ranks, *arguments):
        """The one JSON object that a job prints, and its notices."""
        job = self.launch(ranks, *arguments, "--mpi", "--json")
        output, errors = job.communicate(timeout=TIMEOUT)
        self.assertEqual(job.returncode, 0, errors)
        return strict_json(output), [line for line in errors.splitlines() if "markov:" in line]

    def alone(self, *arguments):
        result = self.succeeds(*arguments, "--json", "--device", "cpu")
        return strict_json(result.stdout), result.stderr.splitlines()

    def assert_like_one_process(self, ranks, *arguments):
        expected, expected_notices = self.alone(*arguments)
        for count in ranks:
            with self.subTest(ranks=count):
                fit, notices = self.shared(count, *arguments)
                self.assert_same_fit(fit, expected)
                self.assertEqual(notices, expected_notices)

    def test_uneven_and_empty_shares(self):
        files = self.uneven_parts()
        self.assert_like_one_process([1, 2, 3, 4], "fit", *files, "--states", 2, "-o", "m.json")
        expected, _ = self.alone("score", "m.json", *files)
        score, _ = self.shared(4, "score", "m.json", *files)
        for key in ("log_likelihood", "sequence_lengths", "sequence_scores"):
            self.assert_close(score[key], expected[key])

    def test_one_file_and_a_choice_of_states(self):
        self.assert_like_one_process([2], "fit", self.uneven_parts()[2])

    def test_files_with_different_symbols(self):
        self.assert_like_one_process([2, 4], "fit", *self.symbol_parts(), "--states", 2)

    def test_a_launcher_without_the_option(self):
        job = self.launch(2, "fit", *self.uneven_parts(), "--states", 1)
        self.assertEqual(job.communicate(timeout=TIMEOUT)[1].count("add --mpi"), 1)

    def assert_all_fail(self, phrase, *arguments):
        script = '"$@"; echo "status $?"'
        job = self.launch(3, "fit", *arguments, "--mpi", script=script)
        output, errors = job.communicate(timeout=TIMEOUT)
        self.assertEqual(output.splitlines(), ["status 1"] * 3, errors)
        self.assertEqual(errors.count(phrase), 3, errors)

    def test_a_fault_on_one_rank_ends_all(self):
        good = self.write("x\n1\n4\n2\n", "good.csv")
        counts = ["--family", "poisson", "--states", 1]
        self.assert_all_fail("absent.csv", good, "absent.csv")
        self.assert_all_fail("data.csv, line 1", good, self.write("y\n1\n2\n3\n"))
        self.assert_all_fail("data.csv, line 4", good, self.write("x\n1\n2\n3z\n4\n"), *counts)
        self.assert_all_fail("data.csv, line 3", good, self.write("x\n1\n-2\n3\n"), *counts)
        self.assert_all_fail("no such folder", good, *counts, "-o", "absent/m.json")
        files = self.model_without_wind()
        self.assert_all_fail("part-1.csv, line 3", *files, "--start", "start.json")

    def saved_rounds(self):
        path = self.folder / "m.json.checkpoint"
        return json.loads(path.read_text()).get("rounds", 0) if path.exists() else 0

    def test_a_killed_job_resumes_on_other_ranks(self):
        # So many states make slow rounds, and keep the fit from converging early.
        files = self.parts([measurements(self.rng, rows, gap=1) for rows in (30000, 9000, 20000)])
        rough = ["--states", 40, "--starts", 1, "--max-rounds", 1]
        self.succeeds("fit", files[1], *rough, "-o", "start.json")
        fit = ["fit", *files, "--start", "start.json", "--max-rounds", 20]
        saving = [*fit, "-o", "m.json", "--checkpoint-rounds", 1]

        job = self.launch(2, *saving, "--mpi", script='echo $$; exec "$@"')
        ranks = [int(job.stdout.readline()) for _ in range(2)]
        deadline = time.monotonic() + TIMEOUT
        while self.saved_rounds() < 2 and job.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
        self.assertIsNone(job.poll())
        os.kill(ranks[0], signal.SIGKILL)
        job.communicate(timeout=TIMEOUT)
        self.assertNotEqual(job.returncode, 0)
        self.assertFalse((self.folder / "m.json").exists())
        rounds = self.saved_rounds()
        checkpoint = (self.folder / "m.json.checkpoint").read_bytes()

        expected, _ = self.alone(*fit)
        self.assertTrue(2 <= rounds < expected["rounds"], rounds)
        for resume in (lambda *words: self.shared(3, *words), self.alone):
            self.write(checkpoint, "m.json.checkpoint")
            resumed, _ = resume(*saving, "--resume")
            self.assertEqual(resumed["resumed_rounds"], rounds)
            self.assert_same_fit(resumed, expected)
