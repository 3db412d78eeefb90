/* Holds a target to the promised error bounds. */
#ifndef MARKOV_TESTS_COMPARE_H
#define MARKOV_TESTS_COMPARE_H

#include "support/jobs.h"
#include "support/targets.h"

/** The right outcome of each job. The total of EM_ROUND is not used. */
typedef struct answers {
    outcome of[JOB_COUNT];
} answers;

typedef struct job_reports {
    markov_report of[JOB_COUNT];
} job_reports;

/**
 * Runs every job on the target and compares it with `right`. Where a sequence is impossible the fit
 * must refuse, and without rows it is not tried; its report is then zero.
 */
job_reports assert_answers(const target *on, const problem *given, array_layout layout,
                           const answers *right);

/** Asserts that one round of EM gave the right parameters. */
void assert_fitted_near(const target *on, const problem *given, const hmm *fitted,
                        const answers *right);

#endif
