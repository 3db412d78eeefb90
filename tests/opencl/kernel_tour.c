/* Visits every kind of kernel on input small enough for Oclgrind to simulate. */
#include "support/agreement.h"
#include "support/lessons.h"
#include "support/named.h"
#include "support/norms.h"
#include "support/varying.h"

static const char *const shape_names[] = {"narrow", "medium", "wide"};

static void each_job_in_each_shape(const target *on) {
    for (int64_t i = 0; i < COUNT(shape_names); ++i) {
        force(on, "shape", shape_names[i]);
        const recipe from = {.states = 3, .width = 1};
        const problem one = random_problem(from, LENGTHS(5));
        const problem many = random_problem(from, random_lengths(1, 40, 3), 40);
        assert_agrees(on, &one);
        const job_reports reports = assert_agrees(on, &many);
        assert_reports(reports, EM_ROUND, strcmp(report.shape, shape_names[i]) == 0);
    }
}

/** Work-items in groups of 64 own more states than any in the other tests. */
static void more_states_than_work_items(const target *on) {
    const problem medium = random_problem((recipe){.states = 70, .width = 1}, LENGTHS(3));
    const job_reports reports = assert_agrees(on, &medium);
    assert_reports(reports, EM_ROUND, strcmp(report.shape, "medium") == 0);

    const problem wide =
        random_problem((recipe){.dynamics = LEFT_TO_RIGHT, .states = 520, .width = 1}, LENGTHS(2));
    assert_agrees_as(on, &wide, (array_layout){.sparse_transitions = true});
}

static void tiles_in_the_wide_shape(const target *on) {
    force(on, "shape", "wide");
    const problem given = random_problem((recipe){.states = 3, .width = 1}, LENGTHS(2, 1, 1, 1, 2));
    const double right = run_job(VITERBI, reference_engine(), &given).total;
    assert_near(run_job(VITERBI, on->engine, &given).total, right,
                score_tolerance(on, right, given.rows));
}

static void chunks_in_each_shape(const target *on) {
    force_number(on, "chunk_length", 3);
    force_number(on, "warm_up", 1);
    for (int64_t i = 0; i < COUNT(shape_names); ++i) {
        force(on, "shape", shape_names[i]);
        const problem given =
            random_problem((recipe){.states = 3, .width = 1, .signal = 0.3}, LENGTHS(8, 2));
        const job_reports reports = assert_agrees(on, &given);
        assert_reports(reports, VITERBI, report.reruns > 0);
    }
}

static void chunks_that_the_device_cuts_and_checks(const target *on) {
    force_number(on, "chunk_length", 40);
    force_number(on, "warm_up", 30);
    const problem given =
        random_problem((recipe){.dynamics = DENSE, .states = 3, .width = 1}, LENGTHS(7, 110));
    const job_reports reports = assert_agrees(on, &given);
    assert_reports(reports, VITERBI, report.chunks == 4 && report.reruns == 0);
}

static void the_wide_range_path_in_each_shape(const target *on) {
    const hmm model = {GAUSSIAN_DIAG, 2,          1, REALS(.5, .5), REALS(1, 0, 0, 1),
                       REALS(0, 50),  REALS(1, 1)};
    const problem given = {.model = model, .values = REALS(0, 50, 51, 49), .rows = 4};
    for (int64_t i = 0; i < COUNT(shape_names); ++i) {
        force(on, "shape", shape_names[i]);
        const job_reports reports = assert_agrees(on, &given);
        assert_reports(reports, SMOOTH, report.wide_range_lanes > 0);
    }
}

static void each_family(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        const recipe from = {.family = family, .dynamics = DENSE, .states = 2, .missing = true};
        const problem given = random_problem(from, LENGTHS(20, 0, 15));
        assert_agrees_as(on, &given, (array_layout){.in_data_handle = family % 2});
    }
}

static void transitions_that_vary(const target *on) {
    const varying logit =
        random_varying((varying_recipe){.states = 5, .covariates = 1}, LENGTHS(14, 9));
    assert_varying_agrees(on, &logit, false);
    const varying choice =
        random_varying((varying_recipe){.states = 2, .matrices = 2}, LENGTHS(6, 3));
    assert_varying_agrees(on, &choice, true);
}

static void sparse_transitions(const target *on) {
    const hmm model = {GAUSSIAN_DIAG, 2,          1, REALS(.5, .5), REALS(.5, .5, 0, 1),
                       REALS(0, 50),  REALS(1, 1)};
    const problem given = {
        .model = model, .values = REALS(50, 0, 0, 25, 25), .rows = 5, .lengths = LENGTHS(3, 2)};
    const job_reports reports =
        assert_agrees_as(on, &given, (array_layout){.sparse_transitions = true});
    assert_reports(reports, SMOOTH, report.wide_range_lanes == 1);
}

static void composite_families(const target *on) {
    const char *const families[] = {"gaussian_mixture", "multinomial", "regression"};
    for (int64_t i = 0; i < COUNT(families); ++i) {
        named_problem given = new_named_problem(families[i], NULL, 2, 2, LENGTHS(7, 3));
        given.values = REALS(1, 3, 2, 0, 5, 1, 4, 4, 0, 2, 3, NAN, 1, 1, 6, 2, 2, 7, 0, 1);
        const markov_fit_options once =
            FIT_OPTIONS(.starts = 1, .max_rounds = 1, .variance_floor = 1, .lags = i == 2);
        SIZED(markov_fit_report, right);
        SIZED(markov_fit_report, report);
        fit_named(reference_engine(), &given, once, &right);
        fit_named(on->engine, &given, once, &report);
        assert_near(report.log_likelihood, right.log_likelihood, 1e-8);
    }
}

static void scalar_columns(const target *on) {
    named_problem given =
        new_named_problem("negative_binomial,categorical,von_mises", NULL, 2, 3, LENGTHS(9));
    add_parameter(&given, "means_0", REALS(2, 9), LENGTHS(2));
    add_parameter(&given, "dispersions_0", REALS(1, 4), LENGTHS(2));
    add_parameter(&given, "probabilities_1", REALS(.2, .8, .6, .4), LENGTHS(2, 2));
    add_parameter(&given, "means_2", REALS(0, 2), LENGTHS(2));
    add_parameter(&given, "concentrations_2", REALS(1, 3), LENGTHS(2));
    draw_values(&given, (markov_sample_options){.seed = 1});
    given.values[4] = NAN;
    assert_all_near(
        values_of(refit_named(on->engine, &given, FIT_DEFAULTS, NULL), "means_0"),
        values_of(refit_named(reference_engine(), &given, FIT_DEFAULTS, NULL), "means_0"), 2, 1e-9);
}

static double *three_steps(markov_engine *engine, const hmm *model, int64_t vectors) {
    const int64_t states = model->states;
    const markov_array transitions =
        markov_matrix(model->transitions, MARKOV_FLOAT64, states, states);
    const markov_array start = markov_matrix(model->transitions, MARKOV_FLOAT64, vectors, states);
    const buffer result = new_buffer(MARKOV_FLOAT64, C_ORDER, vectors, states);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(engine, &transitions, NULL, &chain));
    assert_ok(markov_step(chain, &start, 3, NULL, &result.array, NULL));
    markov_chain_destroy(chain);
    return drain_buffer(&result);
}

static void steps_of_one_vector_and_a_batch(const target *on) {
    enum { STATES = 37 };
    const hmm model = random_problem((recipe){.states = STATES}, LENGTHS(0)).model;
    for (int64_t vectors = 1; vectors <= STATES; vectors += STATES - 1) {
        assert_all_near(three_steps(on->engine, &model, vectors),
                        three_steps(reference_engine(), &model, vectors), vectors * STATES,
                        probability_tolerance(on));
    }
}

static double *step_or_rank(markov_engine *engine, bool converges) {
    enum { STATES = 300, EDGES = 2 * (STATES - 1) };
    int32_t sources[EDGES], targets[EDGES];
    for (int32_t edge = 0; edge < EDGES; ++edge) {
        sources[edge] = edge / 2;
        targets[edge] = edge % 2 ? 0 : edge / 2 + 1;
    }
    const markov_array from = markov_vector(sources, MARKOV_INT32, EDGES);
    const markov_array to = markov_vector(targets, MARKOV_INT32, EDGES);
    const markov_chain_options options = {.struct_size = sizeof options, .damping = 0.01};
    const buffer result = new_buffer(MARKOV_FLOAT64, C_ORDER, 1, STATES);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(engine, 0, &from, &to, NULL, &options, &chain));
    const double start[STATES] = {0.5, 0.5};
    const markov_array first = markov_vector(start, MARKOV_FLOAT64, STATES);
    assert_ok(converges ? markov_converge(chain, NULL, NULL, &result.array, NULL, NULL)
                        : markov_step(chain, &first, 3, NULL, &result.array, NULL));
    markov_chain_destroy(chain);
    return drain_buffer(&result);
}

static void a_sparse_chain_with_a_crowded_state(const target *on) {
    force_number(on, "band_states", 200);
    for (int converges = 0; converges < 2; ++converges) {
        assert_all_near(step_or_rank(on->engine, converges),
                        step_or_rank(reference_engine(), converges), 300, 1e-12);
    }
}

static double particle_likelihood(markov_engine *engine) {
    const double values[] = {-1, 0.9, 0.4};
    const markov_parameter parameters[] = {
        {"mean", markov_vector(&values[0], MARKOV_FLOAT64, 1)},
        {"persistence", markov_vector(&values[1], MARKOV_FLOAT64, 1)},
        {"deviation", markov_vector(&values[2], MARKOV_FLOAT64, 1)}};
    const markov_particle_model model = {.struct_size = sizeof model,
                                         .kind = "stochastic_volatility",
                                         .parameters = parameters,
                                         .parameter_count = 3};
    const markov_particle_options options = {
        .struct_size = sizeof options, .particles = 300, .resample_below = 1};
    const markov_array seen = markov_vector(values, MARKOV_FLOAT64, 2);
    double means[2];
    const markov_array filtered = markov_vector(means, MARKOV_FLOAT64, 2);
    const markov_particle_outputs outputs = {.struct_size = sizeof outputs, .means = &filtered};
    SIZED(markov_particle_report, found);
    assert_ok(markov_particle_filter(engine, &model, &seen, &options, &outputs, &found, NULL));
    assert_int_equal(found.resamplings, 1);
    return found.log_likelihood;
}

static void particles(const target *on) {
    assert_near(particle_likelihood(on->engine), particle_likelihood(reference_engine()), 1e-9);
}

static void norms_in_one_stage_and_in_three(const target *on) {
    const norm_problem outlines[] = {
        {LAYER_NORM, false, .shape = {3, 20}},       {LAYER_NORM, false, .shape = {1030, 5}},
        {RUNNING_NORM, true, .shape = {350, 5, 3}},  {TRAINING_NORM, true, .shape = {3, 3, 12}},
        {TRAINING_NORM, true, .shape = {350, 5, 3}}, {TRAINING_NORM, false, .shape = {1030, 20}}};
    for (int64_t i = 0; i < COUNT(outlines); ++i) {
        const norm_problem given = random_norm_problem(outlines[i]);
        const norm_results actual = run_norm(on->engine, &given, native_layout(on), NULL);
        const norm_results right = run_norm(reference_engine(), &given, native_layout(on), NULL);
        assert_norm_results(&given, &actual, &right, 1e-5);
    }
}

static void assert_training_agrees(const target *on, lesson given) {
    const markov_train_options step = {.optimiser = "momentum", .epochs = 1};
    const markov_network *right =
        train_network(lesson_network(reference_engine(), &given), &given, step, NULL);
    assert_all_near(
        flat_parameters(train_network(lesson_network(on->engine, &given), &given, step, NULL)),
        flat_parameters(right), flat_count(right), 1e-5);
}

static void a_step_of_training(const target *on) {
    assert_training_agrees(on, random_lesson("recurrent:5,batch_norm", CLASSES, 3, LENGTHS(2, 1)));
    assert_training_agrees(on, random_lesson("dense:33", REAL_TARGETS, 2, LENGTHS(33)));
}

int main(int count, char **arguments) {
    const target_test tests[] = {
        TEST_ON(OPENCL, each_job_in_each_shape),
        TEST_ON(OPENCL | FLOAT64_ONLY, chunks_in_each_shape),
        TEST_ON(OPENCL, chunks_that_the_device_cuts_and_checks),
        TEST_ON(OPENCL | FLOAT64_ONLY, the_wide_range_path_in_each_shape),
        TEST_ON(OPENCL | FLOAT64_ONLY, each_family),
        TEST_ON(OPENCL | FLOAT64_ONLY, transitions_that_vary),
        TEST_ON(OPENCL | FLOAT64_ONLY, sparse_transitions),
        TEST_ON(OPENCL | FLOAT64_ONLY, composite_families),
        TEST_ON(OPENCL | FLOAT64_ONLY, scalar_columns),
        TEST_ON(OPENCL, steps_of_one_vector_and_a_batch),
        TEST_ON(OPENCL | FLOAT64_ONLY, a_sparse_chain_with_a_crowded_state),
        TEST_ON(OPENCL | FLOAT64_ONLY, particles),
        TEST_ON(OPENCL | FLOAT32_ONLY, norms_in_one_stage_and_in_three),
        TEST_ON(OPENCL | FLOAT32_ONLY, a_step_of_training),
    };
    /* The kernels that depend on the size of the largest work-group. */
    const target_test in_small_groups[] = {
        TEST_ON(OPENCL | FLOAT64_ONLY, more_states_than_work_items),
        TEST_ON(OPENCL | FLOAT64_ONLY, tiles_in_the_wide_shape),
        TEST_ON(OPENCL | FLOAT64_ONLY, chunks_that_the_device_cuts_and_checks),
        TEST_ON(OPENCL | FLOAT64_ONLY, transitions_that_vary),
        TEST_ON(OPENCL, steps_of_one_vector_and_a_batch),
        TEST_ON(OPENCL | FLOAT64_ONLY, a_sparse_chain_with_a_crowded_state),
        TEST_ON(OPENCL | FLOAT64_ONLY, particles),
        TEST_ON(OPENCL | FLOAT32_ONLY, norms_in_one_stage_and_in_three),
        TEST_ON(OPENCL, a_step_of_training),
    };
    const bool is_small = count > 1 && strcmp(arguments[1], "small") == 0;
    return is_small ? RUN_TESTS(in_small_groups) : RUN_TESTS(tests);
}
