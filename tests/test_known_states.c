/* Labels and sets of allowed states, and the sticky prior. */
#include "support/agreement.h"
#include "support/enumerate.h"
#include "support/fitting.h"

/** Labels every fifth row, and gives each row after those a set of states. */
static problem partly_known(recipe from, const int64_t *lengths, int64_t sequences) {
    problem given = random_problem(from, lengths, sequences);
    const int64_t states = from.states;
    given.labels = SCRATCH(double, given.rows);
    given.allowed = SCRATCH(double, (given.rows * states));
    for (int64_t row = 0; row < given.rows; ++row) {
        const int64_t chosen = (row * row / 7 + row / 5) % states;
        given.labels[row] = row % 5 == 0 ? (double)chosen : row % 2 ? -1 : NAN;
        for (int64_t state = 0; state < states; ++state) {
            given.allowed[row * states + state] =
                row % 5 != 1 || state == chosen || (state + row) % 3 == 0;
        }
    }
    return given;
}

static void the_reference_sums_the_paths_that_agree(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        for (model_dynamics dynamics = DENSE; dynamics <= WITH_ZEROS; ++dynamics) {
            const recipe from = {.family = family, .dynamics = dynamics, .states = 3};
            const problem given = partly_known(from, random_lengths(1, 60, 5), 60);
            const answers right = enumerate_paths(&given);
            assert_answers(on, &given, (array_layout){.in_data_handle = family % 2}, &right);
        }
    }
}

static void each_shape_agrees_whole_and_in_chunks(const target *on) {
    static const int64_t sizes[] = {3, 130, 17, 40};
    for (int64_t i = 0; i < (on->compiles_slowly ? 2 : COUNT(sizes)); ++i) {
        const recipe from = {.family = LOG_LIKELIHOOD, .states = sizes[i]};
        const problem given = partly_known(from, LENGTHS(sizes[i] > 40 ? 20 : 300, 0, 7));
        force(on, "chunk_length", "auto");
        assert_agrees(on, &given);
        force_number(on, "chunk_length", 16);
        assert_agrees(on, &given);
    }
}

static void streamed_rows_keep_their_labels(const target *on) {
    force_number(on, "device_memory", 20000);
    const problem given =
        partly_known((recipe){.family = LOG_LIKELIHOOD, .states = 3}, LENGTHS(1500, 900));
    const job_reports reports = assert_agrees(on, &given);
    assert_reports(reports, VITERBI, report.chunks > 4);
}

static problem eight_rows(double *labels) {
    static double values[] = {9, 11, 1, 2, 3, 10, 2, 10};
    return (problem){.model = blank_hmm(GAUSSIAN_DIAG, 2, 1),
                     .values = values,
                     .rows = COUNT(values),
                     .labels = labels};
}

static void labelled_data_fits_in_one_round(const target *on) {
    const problem given = eight_rows(REALS(0, 0, 1, 1, 1, 0, 1, 0));
    fitted fit;
    assert_ok(try_fit(on->engine, &given, 0, FIT_OPTIONS(.covariance = "diag"), &fit));
    assert_true(fit.report.converged && fit.report.rounds == 1 && fit.report.starts == 1);
    assert_all_near(fit.model.initial, REALS(1, 0), 2, 1e-9);
    assert_all_near(fit.model.transitions, REALS(1. / 3, 2. / 3, .5, .5), 4, 1e-9);
    assert_all_near(fit.model.emissions, REALS(10, 2), 2, 1e-9);
    assert_all_near(fit.model.covariances, REALS(.5, .5), 2, 1e-9);
    const double emitted = -4 * (log(M_PI) + 1);
    assert_near(fit.report.log_likelihood, emitted + log(4. / 27) + 4 * log(.5), 1e-8);
}

static void a_few_labels_name_the_states(const target *on) {
    for (int high = 0; high < 2; ++high) {
        const problem given = eight_rows(REALS(high, -1, -1, 1 - high, -1, -1, -1, -1));
        const fitted fit = fit_afresh(on->engine, &given, FIT_DEFAULTS);
        assert_near(fit.model.emissions[high], 10, 1e-6);
        assert_near(fit.model.emissions[1 - high], 2, 1e-6);
    }
}

static void a_search_on_a_subsample_keeps_the_labels(const target *on) {
    enum { ROWS = 120000 };
    problem given = {.model = blank_hmm(GAUSSIAN_DIAG, 2, 1), .rows = ROWS};
    given.values = SCRATCH(double, ROWS);
    given.labels = SCRATCH(double, ROWS);
    for (int64_t row = 0; row < ROWS; ++row) {
        const int64_t state = row / 50 % 2;
        given.values[row] = (state == 0 ? 20 : 0) + (row % 2 ? 1 : -1);
        given.labels[row] = row % 97 == 0 ? (double)state : -1;
    }
    const fitted fit = fit_afresh(on->engine, &given, FIT_DEFAULTS);
    assert_all_near(fit.model.emissions, REALS(20, 0), 2, 1e-6);
}

static void stickiness_counts_as_stays(const target *on) {
    const problem given = eight_rows(REALS(0, 0, 1, 1, 1, 0, 1, 0));
    const markov_parameter priors[] = {{"stickiness", markov_vector(REALS(5), MARKOV_FLOAT64, 1)},
                                       {"transitions", markov_vector(REALS(1), MARKOV_FLOAT64, 1)}};
    const fitted fit =
        fit_afresh(on->engine, &given, FIT_OPTIONS(.priors = priors, .prior_count = 2));
    assert_all_near(fit.model.transitions, REALS(.7, .3, 3. / 11, 8. / 11), 4, 1e-9);
}

static markov_status score_knowing(const target *on, double *labels, double *allowed) {
    problem given = random_problem((recipe){.states = 2}, LENGTHS(3));
    given.labels = labels;
    given.allowed = allowed;
    job_call call = prepare_job(SCORE, on->engine, &given, (array_layout){0});
    const markov_status status = call_job(&call);
    assert_outputs_untouched(&call);
    return status;
}

static void bad_knowledge_is_refused_by_place(const target *on) {
    assert_invalid(score_knowing(on, REALS(0, 2, 1), NULL), "labels[1] is 2", "2 states");
    assert_invalid(score_knowing(on, REALS(0, 1, -2), NULL), "labels[2] is -2");
    assert_invalid(score_knowing(on, REALS(.5, 1, 1), NULL), "labels[0] is 0.5");
    assert_invalid(score_knowing(on, NULL, REALS(1, 1, 0, 0, 1, 0)), "allowed[1] allows no state");
    assert_invalid(score_knowing(on, NULL, REALS(1, 1, 1, 1, 1, .5)), "allowed[2][1] is 0.5");
    assert_invalid(score_knowing(on, REALS(0, 0, 1), REALS(1, 1, 1, 1, 1, 0)), "labels[2] is 1",
                   "allowed[2]");

    const problem given = random_problem((recipe){.states = 2}, LENGTHS(1));
    job_call call = prepare_job(SCORE, on->engine, &given, (array_layout){0});
    const markov_array three = markov_matrix(REALS(1, 1, 1), MARKOV_FLOAT64, 1, 3);
    call.observations.allowed = &three;
    assert_invalid(call_job(&call), "allowed has 3 columns", "2 states");
    call.observations.labels = &three;
    assert_invalid(call_job(&call), "labels", "shape");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(REFERENCE | CPU, the_reference_sums_the_paths_that_agree),
        TEST_ON(FAST_TARGETS, each_shape_agrees_whole_and_in_chunks),
        TEST_ON(OPENCL | FLOAT64_ONLY, streamed_rows_keep_their_labels),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, labelled_data_fits_in_one_round),
        TEST_ON(ONCE, a_few_labels_name_the_states),
        TEST_ON(ONCE, a_search_on_a_subsample_keeps_the_labels),
        TEST_ON(ONCE, stickiness_counts_as_stays),
        TEST_ON(ONCE, bad_knowledge_is_refused_by_place),
    };
    return RUN_TESTS(tests);
}
