/* Checks that the files in the current folder, which 0.1.0 saved, hold all that it was given.
 * With the argument --save, it saves them first. It changes the checkpoint, so run it on a copy.
 */
#include "expect.h"

enum { MOST_PARAMETERS = 12 };

/** Values in C order. The shape ends at its first 0. */
typedef struct entry {
    const char *name;
    int64_t shape[MARKOV_MAX_RANK];
    double values[16];
} entry;

typedef struct stored {
    const char *file;
    markov_model_spec spec;
    entry entries[MOST_PARAMETERS];
} stored;

#define NAMES(kind, ...)                                                                           \
    .kind##_names = (const char *const[]){__VA_ARGS__},                                            \
    .kind##_name_count = COUNT(((const char *const[]){__VA_ARGS__}))

// clang-format off
#define CHAIN {"initial", {2}, {0.25, 0.75}}, {"transitions", {2, 2}, {0.875, 0.125, 0.375, 0.625}}
#define MEANS {"means", {2, 2}, {0.1, -1.0 / 3, 7e10, 5e-300}}

static const stored models[] = {
    {"gaussian_full.json", {.family = "gaussian", .covariance = "full", NAMES(column, "x", "größe")},
     {CHAIN, MEANS, {"covariances", {2, 2, 2}, {2, 0.1, 0.1, 1, 3, -0.7, -0.7, 4}}}},
    {"gaussian_diag.json", {.family = "gaussian", .covariance = "diag"},
     {CHAIN, MEANS, {"covariances", {2, 2}, {0.1, 2, 3, 4}}}},
    {"gaussian_spherical.json", {.family = "gaussian", .covariance = "spherical"},
     {CHAIN, MEANS, {"covariances", {2}, {0.1, 2}}}},
    {"gaussian_tied.json", {.family = "gaussian", .covariance = "tied"},
     {CHAIN, MEANS, {"covariances", {2, 2}, {2, 0.1, 0.1, 1}}}},
    {"mixture.json", {.family = "gaussian_mixture", .covariance = "diag"},
     {CHAIN, {"weights", {2, 2}, {0.5, 0.5, 0.25, 0.75}}, {"means", {2, 2, 1}, {0.1, 1, 5, 9}},
      {"covariances", {2, 2, 1}, {1, 2, 3, 0.4}}}},
    {"poisson.json", {.family = "poisson"}, {CHAIN, {"rates", {2, 1}, {0, 30.1}}}},
    {"categorical.json", {.family = "categorical", NAMES(symbol, "a", "\"b\"", "é")},
     {CHAIN, {"probabilities", {2, 3}, {0.5, 0.5, 0, 0.125, 0.125, 0.75}}}},
    {"multinomial.json", {.family = "multinomial"},
     {CHAIN, {"probabilities", {2, 2}, {0.5, 0.5, 0.25, 0.75}}}},
    {"regression.json", {.family = "regression", .covariance = "tied"},
     {CHAIN, {"intercepts", {2}, {0.1, 2}}, {"coefficients", {2, 1}, {-1, 3}},
      {"lag_coefficients", {2, 2}, {0.5, 0.1, -0.2, 0.3}}, {"variances", {1}, {1.7}}}},
    {"student_t.json", {.family = "student_t"},
     {CHAIN, {"locations", {2, 1}, {0.1, 2}}, {"scales", {2, 1}, {1, 3}},
      {"degrees_of_freedom", {2, 1}, {2.5, 1e9}}}},
    {"positive_columns.json", {.family = "log_normal,gamma,zero_inflated_gamma,exponential"},
     {CHAIN, {"log_means_0", {2}, {0.1, 2}}, {"log_variances_0", {2}, {1, 3}},
      {"shapes_1", {2}, {0.5, 4}}, {"scales_1", {2}, {5, 6}}, {"shapes_2", {2}, {7, 8}},
      {"scales_2", {2}, {9, 10}}, {"zero_probabilities_2", {2}, {0, 0.3}},
      {"rates_3", {2}, {11, 12}}}},
    {"other_columns.json",
     {.family = "gaussian,von_mises,bernoulli,poisson,negative_binomial,categorical"},
     {CHAIN, {"means_0", {2}, {0.1, 2}}, {"variances_0", {2}, {1, 3}}, {"means_1", {2}, {-3, 1}},
      {"concentrations_1", {2}, {0, 40}}, {"probabilities_2", {2}, {0.1, 1}},
      {"rates_3", {2}, {4, 5}}, {"means_4", {2}, {6, 7}}, {"dispersions_4", {2}, {0.8, 9}},
      {"probabilities_5", {2, 2}, {0.5, 0.5, 0.25, 0.75}}}},
    {"hybrid.json", {.family = "network", .layers = "dense:2"},
     {CHAIN, {"weights_0", {3, 2}, {0.1, -0.2, 0.3, 0.4, -0.5, 0.6}}, {"biases_0", {2}, {0.7, 0}},
      {"state_priors", {2}, {0.375, 0.625}}, {"window", {2}, {2, 0}}}},
    {"chosen_matrices.json", {.family = "likelihood"},
     {{"transitions", {2, 2, 2}, {0.5, 0.5, 0.25, 0.75, 1, 0, 0.125, 0.875}}}},
    {"logit.json", {.family = "likelihood", NAMES(covariate, "depth")},
     {CHAIN, {"transition_slopes", {1, 2, 2}, {0, 0.1, -2, 0}}, {"covariate_centres", {1}, {3.3}}}},
    {"sparse.json", {.family = "log_likelihood"},
     {{"transitions", {3}, {0.25, 0.75, 1}}, {"transition_starts", {3}, {0, 2, 3}},
      {"transition_targets", {3}, {0, 1, 0}}}},
};

static const entry network_entries[MOST_PARAMETERS] = {
    {"weights_0", {1, 2}, {0.1, -0.2}}, {"biases_0", {2}, {0.3, 0.4}},
    {"scale_1", {2}, {1.5, 0.6}}, {"shift_1", {2}, {0.7, -0.8}},
    {"running_mean_1", {2}, {0.9, 1.1}}, {"running_variance_1", {2}, {1.2, 1.3}},
    {"weights_3", {2, 2}, {1.4, 0, -1.6, 0.2}}, {"biases_3", {2}, {1.7, 1.8}},
    {"recurrent_weights_3", {2, 2}, {0.19, 0.21, 0.22, -0.23}},
    {"scale_4", {2}, {2.4, 2.5}}, {"shift_4", {2}, {2.6, 2.7}}};
// clang-format on

static const char network_layers[] =
    "dense:2,batch_norm:0.5,leaky_relu:0.25,recurrent:2,layer_norm";

static int is_saving;

static int64_t as_parameters(const entry *entries, markov_parameter *parameters) {
    int64_t count = 0;
    for (; count < MOST_PARAMETERS && entries[count].name; ++count) {
        markov_array values = markov_vector(entries[count].values, MARKOV_FLOAT64, 0);
        memcpy(values.shape, entries[count].shape, sizeof values.shape);
        while (values.rank < MARKOV_MAX_RANK && values.shape[values.rank] > 0) {
            ++values.rank;
        }
        parameters[count] = (markov_parameter){entries[count].name, values};
    }
    return count;
}

static void expect_among(const markov_parameter *wanted, const markov_parameter *found,
                         int64_t count) {
    const markov_parameter *const end = found + count;
    while (found < end && strcmp(found->name, wanted->name) != 0) {
        ++found;
    }
    EXPECT(found < end && found->values.rank == wanted->values.rank);
    size_t bytes = sizeof(double);
    for (int axis = 0; axis < wanted->values.rank; ++axis) {
        EXPECT(found->values.shape[axis] == wanted->values.shape[axis]);
        bytes *= (size_t)wanted->values.shape[axis];
    }
    EXPECT(memcmp(found->values.data, wanted->values.data, bytes) == 0);
}

#define EXPECT_SAME_NAMES(kind, info, spec)                                                        \
    EXPECT((info).kind##_name_count == (spec).kind##_name_count);                                  \
    for (int64_t i = 0; i < (spec).kind##_name_count; ++i)                                         \
    EXPECT(strcmp((info).kind##_names[i], (spec).kind##_names[i]) == 0)

static void check_model(markov_engine *engine, const stored *given) {
    puts(given->file);
    markov_parameter parameters[MOST_PARAMETERS];
    markov_model_spec spec = given->spec;
    spec.struct_size = sizeof spec;
    spec.parameters = parameters;
    spec.parameter_count = as_parameters(given->entries, parameters);
    markov_model *model = NULL;
    if (is_saving) {
        EXPECT_OK(markov_model_create(engine, &spec, &model));
        EXPECT_OK(markov_model_save(model, given->file));
        markov_model_destroy(model);
    }
    EXPECT_OK(markov_model_load(engine, given->file, &model));
    markov_model_info info = {.struct_size = sizeof info};
    EXPECT_OK(markov_model_describe(model, &info));
    EXPECT(strcmp(info.family, spec.family) == 0);
    EXPECT(strcmp(info.covariance, spec.covariance ? spec.covariance : "") == 0);
    EXPECT(strcmp(info.layers, spec.layers ? spec.layers : "") == 0);
    EXPECT_SAME_NAMES(column, info, spec);
    EXPECT_SAME_NAMES(symbol, info, spec);
    EXPECT_SAME_NAMES(covariate, info, spec);
    for (int64_t i = 0; i < spec.parameter_count; ++i) {
        expect_among(&parameters[i], info.parameters, info.parameter_count);
    }
    markov_model_destroy(model);
}

static void check_network(markov_engine *engine, const char *file) {
    markov_parameter parameters[MOST_PARAMETERS];
    const markov_network_spec spec = {.struct_size = sizeof spec,
                                      .inputs = 1,
                                      .layers = network_layers,
                                      .loss = "squared_error",
                                      .parameters = parameters,
                                      .parameter_count =
                                          as_parameters(network_entries, parameters)};
    markov_network *network = NULL;
    if (is_saving) {
        EXPECT_OK(markov_network_create(engine, &spec, &network));
        EXPECT_OK(markov_network_save(network, file));
        markov_network_destroy(network);
    }
    EXPECT_OK(markov_network_load(engine, file, &network));
    markov_network_info info = {.struct_size = sizeof info};
    EXPECT_OK(markov_network_describe(network, &info));
    EXPECT(info.inputs == 1 && info.parameter_count == spec.parameter_count);
    EXPECT(strcmp(info.layers, spec.layers) == 0 && strcmp(info.loss, spec.loss) == 0);
    for (int64_t i = 0; i < spec.parameter_count; ++i) {
        expect_among(&parameters[i], info.parameters, info.parameter_count);
    }
    markov_network_destroy(network);
}

/** Carried on, a saved stream must agree with smoothing the whole series. */
static void check_stream(markov_engine *engine, const char *model_file, const char *file) {
    enum { SAVED = 5, ROWS = 6, LAG = 2 };
    const double rows[ROWS][2] = {{1, 0}, {2, 1}, {0.5, -1}, {3, 1}, {2.5, 0}, {4, 0.5}};
    markov_observations series = {.struct_size = sizeof series,
                                  .values = markov_matrix(rows, MARKOV_FLOAT64, SAVED, 2)};
    markov_model *model = NULL;
    markov_stream *stream = NULL;
    EXPECT_OK(markov_model_load(engine, model_file, &model));
    if (is_saving) {
        const markov_stream_options options = {.struct_size = sizeof options, .lag = LAG};
        EXPECT_OK(markov_stream_create(model, &options, &stream));
        EXPECT_OK(markov_stream_push_block(stream, &series, NULL));
        EXPECT_OK(markov_stream_save(stream, file));
        markov_stream_destroy(stream);
    }
    EXPECT_OK(markov_stream_load(model, file, &stream));
    EXPECT_OK(markov_stream_push(stream, rows[SAVED], 2));
    markov_stream_info info = {.struct_size = sizeof info};
    EXPECT_OK(markov_stream_describe(stream, &info));
    double lagged[2];
    const markov_array vector = VECTOR(lagged);
    EXPECT_OK(markov_stream_smoothed(stream, LAG, &vector));

    double score = 0;
    double smoothed[ROWS][2];
    const markov_array table = markov_matrix(smoothed, MARKOV_FLOAT64, ROWS, 2);
    series.values.shape[0] = ROWS;
    EXPECT_OK(markov_smooth(model, &series, NULL, &table, &score, NULL, NULL));
    EXPECT(info.steps == ROWS && info.lag == LAG);
    EXPECT_NEAR(info.log_likelihood, score);
    EXPECT_NEAR(lagged[0], smoothed[ROWS - 1 - LAG][0]);
    markov_stream_destroy(stream);
    markov_model_destroy(model);
}

/** A fit that resumes from a checkpoint must end where an uninterrupted one does. */
static void check_checkpoint(markov_engine *engine, const char *model_file, const char *file) {
    enum { SAVED = 2, ROUNDS = 4 };
    const double values[] = {0, 1, 0, 2, 2, 2, 1, 2, 0, 0, 1, 1, 0, 2, 2, 0, 2, 2, 1, 0};
    const markov_observations series = {.struct_size = sizeof series, .values = VECTOR(values)};
    markov_model *start = NULL;
    markov_model *model = NULL;
    EXPECT_OK(markov_model_load(engine, model_file, &start));
    markov_fit_options options = {.struct_size = sizeof options,
                                  .start = start,
                                  .max_rounds = SAVED,
                                  .tolerance = -1,
                                  .checkpoint = file};
    if (is_saving) {
        EXPECT_OK(markov_fit(engine, &series, 2, &options, &model, NULL, NULL));
        markov_model_destroy(model);
        markov_model_destroy(start);
        return;
    }
    markov_fit_report resumed = {.struct_size = sizeof resumed};
    markov_fit_report whole = resumed;
    options.max_rounds = ROUNDS;
    options.resume = 1;
    EXPECT_OK(markov_fit(engine, &series, 2, &options, &model, &resumed, NULL));
    markov_model_destroy(model);
    options.resume = 0;
    options.checkpoint = NULL;
    EXPECT_OK(markov_fit(engine, &series, 2, &options, &model, &whole, NULL));
    EXPECT(resumed.resumed_rounds == SAVED && resumed.rounds == ROUNDS);
    EXPECT_NEAR(resumed.log_likelihood, whole.log_likelihood);
    markov_model_destroy(model);
    markov_model_destroy(start);
}

int main(int count, char **arguments) {
    is_saving = count == 2 && strcmp(arguments[1], "--save") == 0;
    const markov_engine_options options = {.struct_size = sizeof options, .device = "cpu"};
    markov_engine *engine = NULL;
    EXPECT_OK(markov_engine_create(&options, &engine));
    for (int64_t i = 0; i < COUNT(models); ++i) {
        check_model(engine, &models[i]);
    }
    check_network(engine, "network.json");
    check_stream(engine, "regression.json", "stream.json");
    check_checkpoint(engine, "categorical.json", "checkpoint.json");
    markov_engine_destroy(engine);
    return 0;
}
