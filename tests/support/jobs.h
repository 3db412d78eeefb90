/* The five jobs behind one signature. */
#ifndef MARKOV_TESTS_JOBS_H
#define MARKOV_TESTS_JOBS_H

#include "support/buffer.h"
#include "support/problem.h"

typedef enum job_kind { SCORE, FILTER, SMOOTH, VITERBI, EM_ROUND, JOB_COUNT } job_kind;

/** How arrays are handed over. All zero is packed float64, with an int32 path. */
typedef struct array_layout {
    markov_type input_type;
    memory_order input_order;
    markov_type probability_type;
    markov_type path_type;
    memory_order output_order;
    /** If not 0, stands for NaN in the input. */
    int64_t missing_code;
    bool in_data_handle;
    bool sparse_transitions;
} array_layout;

/** The arguments of a job, which a test may spoil before it makes the call. */
typedef struct job_call {
    job_kind job;
    markov_engine *engine;
    markov_model *model;
    markov_observations observations;
    markov_call_options options;
    /** The probabilities or the path. */
    buffer output;
    buffer scores;
    buffer impossible_steps;
    markov_sequence_results each;
    /** Holds 1 until the call writes it. */
    double total;
    markov_model *fitted;
    markov_report report;
} job_call;

/** A job's results, in scratch memory. */
typedef struct outcome {
    /** For EM_ROUND, the log-likelihood of `fitted`. */
    double total;
    double *scores;
    double *impossible_steps;
    /** The probabilities, or the states of the path. */
    double *output;
    int64_t output_count;
    hmm fitted;
    markov_report report;
} outcome;

const char *job_label(job_kind job);

job_call prepare_job(job_kind job, markov_engine *engine, const problem *given,
                     array_layout layout);
markov_status call_job(job_call *call);
void assert_outputs_untouched(const job_call *call);

/** Runs a job that must succeed, and checks the canaries around its outputs. */
outcome run_job_as(job_kind job, markov_engine *engine, const problem *given, array_layout layout);
outcome run_job(job_kind job, markov_engine *engine, const problem *given);

/** Asserts that two outcomes of a job have the same bits. */
void assert_identical(job_kind job, const problem *given, const outcome *a, const outcome *b);

#endif
