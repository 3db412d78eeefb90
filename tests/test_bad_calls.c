/* A bad call gets a status and a message that names the place, and its outputs are untouched. */
#include "support/agreement.h"

static void assert_refused(job_call *call, const char *place) {
    assert_invalid(call_job(call), place);
    assert_outputs_untouched(call);
}

static job_call good_call(const target *on, job_kind job) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(4, 0, 6));
    return prepare_job(job, on->engine, &given, (array_layout){0});
}

/** A data handle may refuse a value at once, or when it meets a model. */
static void assert_refused_in_a_handle(const target *on, const problem *given, const char *place) {
    job_call call = prepare_job(SMOOTH, on->engine, given, (array_layout){0});
    markov_data *data = NULL;
    const markov_status status = markov_data_create(on->engine, &call.observations, &data);
    if (status != MARKOV_OK) {
        assert_invalid(status, place);
        assert_null(data);
        return;
    }
    call.observations =
        (markov_observations){.struct_size = sizeof call.observations, .data = scratch_data(data)};
    assert_refused(&call, place);
    assert_refused(&call, place);
}

static void bad_observations(const target *on) {
    static const struct {
        emission_family family;
        double value;
    } cases[] = {
        {GAUSSIAN_DIAG, INFINITY},
        {GAUSSIAN_FULL, -INFINITY},
        {POISSON, INFINITY},
        {POISSON, -1},
        {POISSON, 2.5},
        {CATEGORICAL, 5},
        {CATEGORICAL, -1},
        {CATEGORICAL, 0.5},
        {CATEGORICAL, INFINITY},
        {LIKELIHOOD, NAN},
        {LIKELIHOOD, -0.1},
        {LIKELIHOOD, INFINITY},
        {LOG_LIKELIHOOD, NAN},
        {LOG_LIKELIHOOD, INFINITY},
    };
    static const int64_t rows[] = {3, 5002};
    for (int64_t i = 0; i < 2 * COUNT(cases); ++i) {
        const recipe from = {.family = cases[i / 2].family, .states = 3};
        const problem given = random_problem(from, LENGTHS(2, rows[i % 2] - 1));
        const int64_t columns = column_count(&given.model);
        given.values[given.rows * columns - 1] = cases[i / 2].value;
        char place[64];
        (void)snprintf(place, sizeof place,
                       columns == 1 ? "observations[%lld]" : "observations[%lld][%lld]",
                       (long long)rows[i % 2], (long long)columns - 1);
        for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
            const array_layout layout = {.input_type = job % 2 ? MARKOV_FLOAT32 : MARKOV_FLOAT64,
                                         .input_order = job == SMOOTH ? SLICED : C_ORDER};
            job_call call = prepare_job(job, on->engine, &given, layout);
            assert_refused(&call, place);
        }
        assert_refused_in_a_handle(on, &given, place);
    }
}

static void a_symbol_out_of_range_is_named_with_the_alphabet(const target *on) {
    static const struct {
        double symbol;
        const char *text;
    } cases[] = {{2, " 2"}, {-1, " -1"}, {77, " 77"}};
    double *staying = REALS(.75, .25, .25, .75);
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const problem given = {.model = {CATEGORICAL, 2, 2, REALS(.5, .5), staying, staying, NULL},
                               .values = REALS(0, cases[i].symbol),
                               .rows = 2};
        job_call call =
            prepare_job(VITERBI, on->engine, &given, (array_layout){.input_type = MARKOV_INT32});
        assert_invalid(call_job(&call), "observations[1]", cases[i].text, "2 symbols");
        assert_outputs_untouched(&call);
    }
}

static void bad_lengths(const target *on) {
    static const struct {
        int64_t lengths[3];
        const char *place;
    } cases[] = {{{4, 0, 5}, "lengths"},
                 {{4, 1, 6}, "lengths"},
                 {{4, 6, -1}, "lengths[2]"},
                 {{INT64_MAX, INT64_MAX, 12}, "lengths"}};
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        for (int64_t i = 0; i < COUNT(cases); ++i) {
            job_call call = good_call(on, job);
            call.observations.lengths = cases[i].lengths;
            assert_refused(&call, cases[i].place);
        }
        job_call call = good_call(on, job);
        call.observations.sequences = -1;
        assert_refused(&call, "sequences");
    }
}

static void bad_observation_arrays(const target *on) {
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        for (int fault = 0; fault < 5; ++fault) {
            job_call call = good_call(on, job);
            markov_array *values = &call.observations.values;
            values->shape[1] = fault == 0 ? 1 : fault == 1 ? -2 : values->shape[1];
            values->data = fault == 2 ? NULL : values->data;
            values->type = fault == 3 ? 0 : values->type;
            values->rank = fault == 4 ? 3 : values->rank;
            describe_case("%s, fault %d", job_label(job), fault);
            assert_refused(&call, "observations");
        }
    }
}

static void a_data_handle_stands_alone(const target *on) {
    job_call call = good_call(on, SMOOTH);
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, &call.observations, &data));
    call.observations.data = scratch_data(data);
    assert_refused(&call, "data");
}

static void bad_outputs(const target *on) {
    for (job_kind job = FILTER; job <= VITERBI; ++job) {
        const char *name = job == VITERBI ? "path" : "probabilities";
        for (int fault = 0; fault < 5; ++fault) {
            job_call call = good_call(on, job);
            markov_array *output = &call.output.array;
            output->shape[0] -= fault == 0;
            output->shape[output->rank - 1] += fault == 1;
            output->data = fault == 2 ? NULL : output->data;
            output->type = fault == 3 ? MARKOV_UINT8 : output->type;
            call.each.sequences -= fault == 4;
            describe_case("%s, fault %d", job_label(job), fault);
            assert_refused(&call, fault == 4 ? "sequences" : name);
        }
    }
    const problem many_states = random_problem((recipe){.states = 129}, LENGTHS(3));
    job_call call =
        prepare_job(VITERBI, on->engine, &many_states, (array_layout){.path_type = MARKOV_INT8});
    assert_refused(&call, "path");
}

static void null_arguments(const target *on) {
    job_call call = good_call(on, SMOOTH);
    const markov_array *output = &call.output.array;
    const markov_observations *observations = &call.observations;
    double *total = &call.total;
    assert_invalid(markov_score(NULL, observations, NULL, total, NULL, NULL), "model");
    assert_invalid(markov_score(call.model, NULL, NULL, total, NULL, NULL), "observations");
    assert_invalid(markov_smooth(NULL, observations, NULL, output, total, NULL, NULL), "model");
    assert_invalid(markov_filter(call.model, NULL, NULL, output, total, NULL, NULL),
                   "observations");
    assert_invalid(markov_filter(call.model, observations, NULL, NULL, total, NULL, NULL),
                   "probabilities");
    assert_invalid(markov_viterbi(call.model, observations, NULL, NULL, total, NULL, NULL), "path");
    assert_invalid(markov_data_create(on->engine, observations, NULL), "data");
    assert_invalid(markov_sample(NULL, NULL, NULL, output), "model");
    assert_outputs_untouched(&call);
    assert_ok(markov_score(call.model, observations, NULL, NULL, NULL, NULL));
}

static void bad_samples(const target *on) {
    const markov_model *gaussian = good_call(on, SCORE).model;
    const problem supplied =
        random_problem((recipe){.family = LIKELIHOOD, .states = 2}, LENGTHS(0));
    const buffer values = new_buffer(MARKOV_FLOAT64, C_ORDER, 10, 2);
    const buffer integers = new_buffer(MARKOV_INT32, C_ORDER, 10, 2);
    const buffer one_column = new_buffer(MARKOV_FLOAT64, C_ORDER, 10, AS_VECTOR);
    const buffer states = new_buffer(MARKOV_INT32, C_ORDER, 9, AS_VECTOR);
    const markov_sample_options short_lengths = {
        .struct_size = sizeof short_lengths, .lengths = (const int64_t[]){4, 5}, .sequences = 2};
    assert_invalid(markov_sample(gaussian, NULL, NULL, NULL), "values", "states");
    assert_invalid(markov_sample(gaussian, NULL, &values.array, &states.array), "states");
    assert_invalid(markov_sample(gaussian, NULL, &integers.array, NULL), "values");
    assert_invalid(markov_sample(gaussian, NULL, &one_column.array, NULL), "values");
    assert_invalid(markov_sample(gaussian, &short_lengths, &values.array, NULL), "lengths");
    assert_int_not_equal(
        markov_sample(create_model(on->engine, &supplied.model), NULL, &values.array, NULL),
        MARKOV_OK);
    assert_untouched(&values);
    assert_untouched(&integers);
    assert_untouched(&one_column);
    assert_untouched(&states);
}

static void a_vector_that_does_not_fit_its_chain(const target *on) {
    const problem given = random_problem((recipe){.states = 65}, LENGTHS(0));
    const markov_array transitions = markov_matrix(given.model.transitions, MARKOV_FLOAT64, 65, 65);
    const markov_array start = markov_vector(given.model.initial, MARKOV_FLOAT64, 64);
    const buffer result = new_buffer(MARKOV_FLOAT64, C_ORDER, 64, AS_VECTOR);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &transitions, NULL, &chain));
    assert_invalid(markov_step(chain, &start, 1, NULL, &result.array, NULL), "start", "64", "65");
    markov_chain_destroy(chain);
    assert_untouched(&result);
}

int main(void) {
    const int each_backend = EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, bad_observations),
        TEST_ON(EVERY_TARGET, a_symbol_out_of_range_is_named_with_the_alphabet),
        TEST_ON(each_backend, bad_lengths),
        TEST_ON(each_backend, bad_observation_arrays),
        TEST_ON(each_backend, a_data_handle_stands_alone),
        TEST_ON(each_backend, bad_outputs),
        TEST_ON(each_backend, null_arguments),
        TEST_ON(each_backend, bad_samples),
        TEST_ON(EVERY_TARGET, a_vector_that_does_not_fit_its_chain),
    };
    return RUN_TESTS(tests);
}
