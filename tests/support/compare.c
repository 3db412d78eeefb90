#include "support/compare.h"

#include "support/density.h"

#include <float.h>

static void compare_scores(const target *on, job_kind job, const problem *given,
                           const outcome *actual, const double *scores,
                           const double *impossible_steps) {
    double total = 0;
    int64_t impossible = 0;
    for (int64_t i = 0; i < sequence_count(given); ++i) {
        const double tolerance = score_tolerance(on, scores[i], sequence_length(given, i));
        assert_that(is_near(actual->scores[i], scores[i], tolerance),
                    "%s: sequence %lld scores %.17g, not %.17g", job_label(job), (long long)i,
                    actual->scores[i], scores[i]);
        assert_that(actual->impossible_steps[i] == impossible_steps[i],
                    "%s: sequence %lld is impossible at step %g, not %g", job_label(job),
                    (long long)i, actual->impossible_steps[i], impossible_steps[i]);
        total += scores[i];
        impossible += impossible_steps[i] >= 0;
    }
    assert_that(is_near(actual->total, total, score_tolerance(on, total, given->rows)),
                "%s: the total is %.17g, not %.17g", job_label(job), actual->total, total);
    assert_int_equal(actual->report.impossible_sequences, impossible);
}

static void compare_probabilities(job_kind job, int64_t states, const outcome *actual,
                                  const double *right, double tolerance) {
    for (int64_t i = 0; i < actual->output_count; ++i) {
        assert_that(is_near(actual->output[i], right[i], tolerance) && !(actual->output[i] < 0),
                    "%s: row %lld, state %lld has %.17g, not %.17g", job_label(job),
                    (long long)(i / states), (long long)(i % states), actual->output[i], right[i]);
    }
}

static double log_path_step(const problem *given, const double *path, int64_t first, int64_t row) {
    return log_step(given, row, row == first ? -1 : (int64_t)path[row - 1], (int64_t)path[row]);
}

/** Bounds the loss of each stretch off the best path, and returns the path's log-probability. */
static double compare_path(const target *on, const problem *given, int64_t first, int64_t end,
                           const double *path, const double *best) {
    long double score = 0;
    double loss = 0;
    int64_t stretch = 0;
    for (int64_t row = first; row < end; ++row) {
        assert_that(best[row] < 0 ? path[row] == -1
                                  : path[row] >= 0 && path[row] < (double)given->model.states,
                    "Viterbi: row %lld has state %g, not %g", (long long)row, path[row], best[row]);
        const double gain = best[row] < 0 ? -INFINITY : log_path_step(given, path, first, row);
        const bool apart = path[row] != best[row];
        score += gain;
        stretch += apart;
        if (stretch > 0) {
            loss += log_path_step(given, best, first, row) - gain;
        }
        if (stretch > 0 && (!apart || row == end - 1)) {
            assert_that(fabs(loss) <= path_tolerance(on) * (double)stretch,
                        "Viterbi: the path loses %g in %lld steps up to row %lld", loss,
                        (long long)stretch, (long long)row);
            loss = 0;
            stretch = 0;
        }
    }
    return (double)score;
}

static void compare_viterbi(const target *on, const problem *given, const outcome *actual,
                            const outcome *right) {
    double *scores = SCRATCH(double, sequence_count(given));
    for (int64_t i = 0, first = 0; i < sequence_count(given); ++i) {
        const int64_t end = first + sequence_length(given, i);
        scores[i] = compare_path(on, given, first, end, actual->output, right->output);
        first = end;
    }
    compare_scores(on, VITERBI, given, actual, scores, right->impossible_steps);
}

static markov_report check_em_round(const target *on, const problem *given, array_layout layout,
                                    const answers *right) {
    if (right->of[SCORE].total == -INFINITY) {
        job_call call = prepare_job(EM_ROUND, on->engine, given, layout);
        assert_fails(call_job(&call), MARKOV_ERROR_IMPOSSIBLE, "step");
        assert_outputs_untouched(&call);
    } else if (given->rows > 0) {
        const outcome actual = run_job_as(EM_ROUND, on->engine, given, layout);
        assert_ran_on(on, &actual.report);
        assert_fitted_near(on, given, &actual.fitted, right);
        problem refitted = *given;
        refitted.model = actual.fitted;
        const double score = run_job(SCORE, reference_engine(), &refitted).total;
        assert_that(is_near(actual.total, score, score_tolerance(on, score, given->rows)),
                    "EM: the new model is said to score %.17g, not %.17g", actual.total, score);
        return actual.report;
    }
    return (markov_report){0};
}

job_reports assert_answers(const target *on, const problem *given, array_layout layout,
                           const answers *right) {
    const double rounding = layout.probability_type == MARKOV_FLOAT32 ? FLT_EPSILON / 2 : 0;
    job_reports reports;
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        const outcome actual = run_job_as(job, on->engine, given, layout);
        const outcome *expected = &right->of[job];
        if (job == VITERBI) {
            compare_viterbi(on, given, &actual, expected);
        } else {
            compare_scores(on, job, given, &actual, expected->scores, expected->impossible_steps);
            compare_probabilities(job, given->model.states, &actual, expected->output,
                                  probability_tolerance(on) + rounding);
        }
        assert_ran_on(on, &actual.report);
        reports.of[job] = actual.report;
    }
    reports.of[EM_ROUND] = check_em_round(on, given, layout, right);
    return reports;
}
