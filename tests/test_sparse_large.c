/* Sparse models whose dense matrices would take gigabytes. The reference checks the others. */
#include "support/compare.h"
#include "support/random.h"
#include "support/sparse.h"

enum { SUCCESSORS = 5, DEVICE_LIMIT = 24576 };

typedef struct large_problem {
    /** Its model has no transitions. */
    problem given;
    sparse_matrix matrix;
} large_problem;

/** Each state leads to one state in each fifth of them. */
static large_problem large(emission_family family, int64_t states, const int64_t *lengths,
                           int64_t sequences) {
    rng random = {7};
    const hmm model = {.family = family,
                       .states = states,
                       .width = is_supplied(family) ? states : 1,
                       .initial = SCRATCH(double, states),
                       .emissions = SCRATCH(double, states),
                       .covariances = SCRATCH(double, states)};
    large_problem made = {{.model = model, .lengths = lengths, .sequences = sequences},
                          blank_sparse_matrix(states, states * SUCCESSORS)};
    random_distribution(&random, false, model.initial, states);
    for (int64_t from = 0; from < states; ++from) {
        model.emissions[from] = random_normal(&random);
        model.covariances[from] = 1;
        made.matrix.starts[from + 1] = (from + 1) * SUCCESSORS;
        random_distribution(&random, false, made.matrix.values + from * SUCCESSORS, SUCCESSORS);
        for (int64_t n = 0, part = states / SUCCESSORS; n < SUCCESSORS; ++n) {
            made.matrix.targets[from * SUCCESSORS + n] =
                (int32_t)(n * part + random_below(&random, part));
        }
    }
    for (int64_t i = 0; i < sequences; ++i) {
        made.given.rows += lengths[i];
    }
    made.given.values = SCRATCH(double, (made.given.rows * model.width));
    for (int64_t i = 0; i < made.given.rows * model.width; ++i) {
        made.given.values[i] = random_normal(&random);
    }
    return made;
}

/** As prepare_job(), which needs a dense matrix. */
static job_call prepare_large(job_kind job, markov_engine *engine, const large_problem *from) {
    const problem *given = &from->given;
    job_call call = {.job = job, .engine = engine, .observations = observations_of(given)};
    assert_ok(try_sparse_model(engine, &given->model, &from->matrix, &call.model));
    call.options.struct_size = sizeof call.options;
    call.each.struct_size = sizeof call.each;
    call.each.sequences = given->sequences;
    call.report.struct_size = sizeof call.report;
    call.output = job == SMOOTH
                      ? new_buffer(MARKOV_FLOAT64, C_ORDER, given->rows, given->model.states)
                      : new_buffer(MARKOV_INT32, C_ORDER, given->rows, AS_VECTOR);
    return call;
}

static void assert_as_on_the_reference(const target *on, const large_problem *from) {
    const int64_t rows = from->given.rows;
    for (job_kind job = SMOOTH; job <= EM_ROUND; ++job) {
        job_call actual = prepare_large(job, on->engine, from);
        job_call right = prepare_large(job, reference_engine(), from);
        assert_ok(call_job(&actual));
        assert_ok(call_job(&right));
        assert_ran_on(on, &actual.report);
        assert_near(actual.total, right.total, score_tolerance(on, right.total, rows));
        if (job == EM_ROUND) {
            assert_all_near(read_sparse_matrix(actual.fitted).values,
                            read_sparse_matrix(right.fitted).values, from->matrix.entries,
                            probability_tolerance(on));
        } else {
            assert_all_near(drain_buffer(&actual.output), drain_buffer(&right.output),
                            rows * actual.output.columns, probability_tolerance(on));
        }
    }
}

static void twenty_thousand_states(const target *on) {
    large_problem from = large(GAUSSIAN_DIAG, 20000, LENGTHS(5, 3));
    assert_as_on_the_reference(on, &from);
    from.given.values[1] = 150; /* For the wide-range path. */
    assert_as_on_the_reference(on, &from);
}

/** A column for each state takes the most private memory. */
static void as_many_states_as_a_device_takes(const target *on) {
    const large_problem from = large(LOG_LIKELIHOOD, DEVICE_LIMIT, LENGTHS(3));
    from.given.model.initial[1] += from.given.model.initial[0];
    from.given.model.initial[0] = 1e-200; /* For the wide-range path. */
    assert_as_on_the_reference(on, &from);
}

static void a_device_refuses_more_states(const target *on) {
    const large_problem from = large(GAUSSIAN_DIAG, DEVICE_LIMIT + 1, LENGTHS(2));
    job_call call = prepare_large(VITERBI, on->engine, &from);
    assert_fails(call_job(&call), MARKOV_ERROR_UNSUPPORTED, "24577 states", "sparse", "24576");
    assert_untouched(&call.output);
}

/** The short sequences share a group, whose history has no room for the long one. */
static void long_and_short_sequences_together(const target *on) {
    const large_problem from = large(GAUSSIAN_DIAG, 4000, LENGTHS(2, 3, 1, 2, 270, 2, 2, 3, 1, 2));
    assert_as_on_the_reference(on, &from);
}

static void float32_takes_no_long_sums(const target *on) {
    const large_problem from = large(GAUSSIAN_DIAG, 20000, LENGTHS(5));
    for (job_kind job = SMOOTH; job <= VITERBI; ++job) {
        job_call actual = prepare_large(job, on->engine, &from);
        job_call right = prepare_large(job, reference_engine(), &from);
        assert_ok(call_job(&actual));
        assert_ok(call_job(&right));
        assert_near(actual.total, right.total, score_tolerance(on, right.total, from.given.rows));
        assert_int_equal(actual.report.precision == MARKOV_PRECISION_FLOAT32, job == VITERBI);
    }
}

static void auto_stays_on_the_cpu(const target *on) {
    (void)on;
    SIZED(markov_engine_options, options);
    options.device = "auto";
    markov_engine *engine = NULL;
    assert_ok(markov_engine_create(&options, &engine));
    const large_problem from = large(GAUSSIAN_DIAG, 200000, LENGTHS(10));
    job_call call = prepare_large(SCORE, scratch_engine(engine), &from);
    assert_ok(call_job(&call));
    assert_string_equal(call.report.backend, "cpu");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY | BEST_INSTRUCTION_SET, twenty_thousand_states),
        TEST_ON(OPENCL | FLOAT64_ONLY, as_many_states_as_a_device_takes),
        TEST_ON(OPENCL | FLOAT64_ONLY, a_device_refuses_more_states),
        TEST_ON(ONCE, long_and_short_sequences_together),
        TEST_ON(CPU | FLOAT32_ONLY, float32_takes_no_long_sums),
        TEST_ON(ONCE, auto_stays_on_the_cpu),
    };
    return RUN_TESTS(tests);
}
