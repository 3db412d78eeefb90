/* Checks a target against the reference back end. */
#ifndef MARKOV_TESTS_AGREEMENT_H
#define MARKOV_TESTS_AGREEMENT_H

#include "support/compare.h"
#include "support/generate.h"

/** assert_answers() with those of the reference, which are worked out once for each problem. */
job_reports assert_agrees_as(const target *on, const problem *given, array_layout layout);
job_reports assert_agrees(const target *on, const problem *given);

/** Asserts a condition on `report` for each job up to `last`. */
#define assert_reports(reports, last, condition)                                                   \
    for (job_kind job = SCORE; job <= (last); ++job) {                                             \
        const markov_report report = (reports).of[job];                                            \
        assert_that(condition,                                                                     \
                    "%s in shape %s: not %s (precision %d, %lld chunks, warm-up %lld, %lld "       \
                    "re-runs, %lld wide-range lanes)",                                             \
                    job_label(job), report.shape, #condition, report.precision,                    \
                    (long long)report.chunks, (long long)report.warm_up, (long long)report.reruns, \
                    (long long)report.wide_range_lanes);                                           \
    }

/** A kernel shape, and a state count to run it with. */
typedef struct shape_case {
    const char *shape;
    int64_t states;
} shape_case;

/** Each shape with few states, and the larger shapes also with more. */
enum { SHAPE_CASE_COUNT = 5 };
extern const shape_case shape_cases[SHAPE_CASE_COUNT];

/**
 * False for most pairs of family and size on a target that compiles slowly. Every family still runs
 * at one size and every size with one family; GAUSSIAN_DIAG runs in every shape case. `shape` is
 * the forced shape, or "auto".
 */
bool is_affordable(const target *on, emission_family family, int64_t states, const char *shape);

#endif
