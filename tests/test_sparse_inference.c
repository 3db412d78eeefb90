/* Sparse transitions against the same ones as a dense matrix, which enumeration checks. */
#include "support/agreement.h"
#include "support/random.h"
#include "support/sparse.h"

static const array_layout as_sparse = {.sparse_transitions = true};

/** The reference's answers are those for the dense matrix. */
static job_reports assert_as_dense(const target *on, const problem *given) {
    const job_reports reports = assert_agrees_as(on, given, as_sparse);
    assert_reports(reports, VITERBI, on->backend == REFERENCE || strcmp(report.shape, "wide") == 0);
    return reports;
}

/** Each state keeps a few random successors, and every one leads to state 1. None leads to 0. */
static problem scattered_problem(int64_t states, const int64_t *lengths, int64_t sequences) {
    const problem made = random_problem((recipe){.states = states}, lengths, sequences);
    rng random = {(uint64_t)states};
    for (int64_t from = 0; from < states; ++from) {
        double *row = made.model.transitions + from * states;
        memset(row, 0, (size_t)states * sizeof *row);
        row[1] = 0.25;
        for (int successor = 0; successor < 3; ++successor) {
            row[1 + random_below(&random, states - 1)] += 0.25;
        }
    }
    return made;
}

static void families_and_sizes(const target *on) {
    static const int64_t sizes[] = {1, 2, 3, 7, 16, 17, 33, 93, 130, 257};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        const emission_family family = (emission_family)((i + 4) % FAMILY_COUNT);
        const recipe from = {.family = on->compiles_slowly ? GAUSSIAN_DIAG : family,
                             .dynamics = WITH_ZEROS,
                             .states = sizes[i],
                             .missing = true};
        if (on->compiles_slowly && from.states > 256) {
            continue;
        }
        const problem one = random_problem(from, LENGTHS(13));
        assert_as_dense(on, &one);
        const problem many = random_problem(from, random_lengths(2, 37, 5), 37);
        assert_as_dense(on, &many);
        release_scratch();
    }
}

static void each_kind_of_chain(const target *on) {
    for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
        const recipe from = {.dynamics = dynamics, .states = 21};
        const problem given = random_problem(from, LENGTHS(on->compiles_slowly ? 90 : 700, 0, 3));
        assert_as_dense(on, &given);
    }
}

static void a_state_that_all_lead_to_and_one_that_none_does(const target *on) {
    const problem one = scattered_problem(150, LENGTHS(20));
    assert_as_dense(on, &one);
    const problem many = scattered_problem(150, random_lengths(3, 19, 4), 19);
    assert_as_dense(on, &many);
}

static void chunks_that_stand_and_chunks_that_run_again(const target *on) {
    const problem given = scattered_problem(40, LENGTHS(150, 33));
    force_number(on, "chunk_length", 8);
    force_number(on, "warm_up", 1);
    job_reports reports = assert_as_dense(on, &given);
    assert_reports(reports, EM_ROUND, report.chunks > 2 && report.reruns > 0);
    force_number(on, "chunk_length", 50);
    force_number(on, "warm_up", 60);
    reports = assert_as_dense(on, &given);
    assert_reports(reports, EM_ROUND, report.chunks == 4 && report.reruns == 0);
}

/** Outliers put most states far behind, from where later rows bring them back. */
static void the_wide_range_path(const target *on) {
    const problem problems[] = {
        scattered_problem(60, LENGTHS(12)), scattered_problem(60, random_lengths(4, 40, 6), 40),
        random_problem((recipe){.dynamics = LEFT_TO_RIGHT, .states = 9}, LENGTHS(40))};
    for (int64_t i = 0; i < COUNT(problems); ++i) {
        for (int64_t row = 1; row < problems[i].rows; row += 3) {
            problems[i].values[2 * row] = row % 2 ? 300 : -300;
        }
        const job_reports reports = assert_as_dense(on, &problems[i]);
        assert_reports(reports, SMOOTH, on->backend == REFERENCE || report.wide_range_lanes > 0);
    }
}

static void an_impossible_sequence_spoils_only_itself(const target *on) {
    const hmm model = {.family = LOG_LIKELIHOOD,
                       .states = 3,
                       .width = 3,
                       .initial = REALS(.5, .5, 0),
                       .transitions = REALS(0, 1, 0, 0, .5, .5, 0, 0, 1)};
    const double no = -INFINITY;
    const problem given = {.model = model,
                           .values = REALS(0, 0, 0, -1, 0, -2, 0, 0, 0, 0, no, no, 0, 0, 0),
                           .rows = 5,
                           .lengths = LENGTHS(2, 3)};
    const job_reports reports = assert_as_dense(on, &given);
    assert_reports(reports, VITERBI, report.impossible_sequences == 1);
}

static void known_states(const target *on) {
    problem given = scattered_problem(20, LENGTHS(30, 9));
    given.labels = SCRATCH(double, given.rows);
    for (int64_t row = 0; row < given.rows; ++row) {
        given.labels[row] = row % 4 == 1 ? 1 : -1;
    }
    const job_reports reports = assert_as_dense(on, &given);
    assert_reports(reports, VITERBI, report.impossible_sequences == 0);
}

static void ties_go_to_the_lowest_state(const target *on) {
    const hmm model = {.family = LOG_LIKELIHOOD,
                       .states = 3,
                       .width = 3,
                       .initial = REALS(0, .5, .5),
                       .transitions = REALS(0, .5, .5, 1, 0, 0, 1, 0, 0)};
    const problem given = {.model = model, .values = SCRATCH(double, 9), .rows = 3};
    assert_all_near(run_job_as(VITERBI, on->engine, &given, as_sparse).output, REALS(1, 0, 1), 3,
                    0);
}

static void only_the_wide_shape_can_be_forced(const target *on) {
    const problem given = scattered_problem(5, LENGTHS(4));
    force(on, "shape", "medium");
    job_call call = prepare_job(SMOOTH, on->engine, &given, as_sparse);
    assert_fails(call_job(&call), MARKOV_ERROR_UNSUPPORTED, "medium", "sparse");
    assert_outputs_untouched(&call);
}

static void threads_change_no_bit(const target *on) {
    const problem given = scattered_problem(150, random_lengths(5, 70, 30), 70);
    markov_engine *one = scratch_engine(new_engine(on, 1));
    markov_engine *several = scratch_engine(new_engine(on, 3));
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        const outcome a = run_job_as(job, one, &given, as_sparse);
        const outcome b = run_job_as(job, several, &given, as_sparse);
        assert_identical(job, &given, &a, &b);
    }
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, families_and_sizes),
        TEST_ON(EVERY_TARGET, each_kind_of_chain),
        TEST_ON(EVERY_TARGET, a_state_that_all_lead_to_and_one_that_none_does),
        TEST_ON(FAST_TARGETS, chunks_that_stand_and_chunks_that_run_again),
        TEST_ON(EVERY_TARGET, the_wide_range_path),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, an_impossible_sequence_spoils_only_itself),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, known_states),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, ties_go_to_the_lowest_state),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, only_the_wide_shape_can_be_forced),
        TEST_ON(ONCE, threads_change_no_bit),
    };
    return RUN_TESTS(tests);
}
