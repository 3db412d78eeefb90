#include "support/lessons.h"
#include "support/replies.h"

static void draw_targets(rng *random, const lesson *given) {
    for (int64_t row = 0; row < given->rows; ++row) {
        double *own = given->targets + row * target_columns(given);
        if (given->kind == CLASSES) {
            *own = (double)random_below(random, given->outputs);
        } else if (given->kind == SOFT_CLASSES) {
            random_distribution(random, true, own, given->outputs);
        }
        for (int64_t i = 0; given->kind == REAL_TARGETS && i < given->outputs; ++i) {
            own[i] = random_normal(random);
        }
    }
}

/** Moves every parameter off the zeros and ones that would hide a missing term. */
static double *jittered_parameters(rng *random, const markov_network *network) {
    double *values = flat_parameters(network);
    const int64_t count = flat_count(network);
    for (int64_t i = 0; i < count; ++i) {
        values[i] += 0.4 * (random_uniform(random) - 0.5);
    }
    return values;
}

lesson random_lesson(const char *layers, target_kind kind, int64_t inputs, const int64_t *lengths,
                     int64_t sequences) {
    lesson made = {layers, kind, inputs, .lengths = lengths, .sequences = sequences};
    for (int64_t i = 0; i < sequences; ++i) {
        made.rows += lengths[i];
    }
    rng random = {strlen(layers) * TARGET_KINDS + kind};
    const markov_network *start = lesson_network(reference_engine(), &made);
    made.outputs = network_info(start).outputs;
    made.parameters = jittered_parameters(&random, start);
    made.values = SCRATCH(double, (made.rows * inputs));
    for (int64_t i = 0; i < made.rows * inputs; ++i) {
        made.values[i] = random_normal(&random);
    }
    made.targets = SCRATCH(double, target_columns(&made) * made.rows);
    draw_targets(&random, &made);
    return made;
}

int64_t target_columns(const lesson *given) {
    return given->kind == CLASSES ? 1 : given->outputs;
}

void drop_target(const lesson *given, int64_t row) {
    const int64_t columns = target_columns(given);
    for (int64_t i = 0; i < columns; ++i) {
        given->targets[row * columns + i] = given->kind == CLASSES && row % 2 == 0 ? -1 : NAN;
    }
}

const markov_observations *lesson_inputs(const lesson *given) {
    markov_observations *inputs = SCRATCH(markov_observations, 1);
    *inputs = (markov_observations){
        .struct_size = sizeof *inputs,
        .values = markov_matrix(given->values, MARKOV_FLOAT64, given->rows, given->inputs),
        .lengths = given->lengths,
        .sequences = given->sequences};
    return inputs;
}

const markov_array *lesson_targets(const lesson *given) {
    markov_array *targets = SCRATCH(markov_array, 1);
    *targets = given->kind == CLASSES
                   ? markov_vector(given->targets, MARKOV_FLOAT64, given->rows)
                   : markov_matrix(given->targets, MARKOV_FLOAT64, given->rows, given->outputs);
    return targets;
}

markov_network *lesson_network(markov_engine *engine, const lesson *given) {
    markov_network_spec spec = {sizeof spec, given->inputs, given->layers,
                                .loss = given->kind == REAL_TARGETS ? "squared_error" : NULL};
    markov_network *network = NULL;
    assert_ok(markov_network_create(engine, &spec, &network));
    if (given->parameters) {
        const markov_network_info info = network_info(scratch_network(network));
        markov_parameter *parameters = SCRATCH(markov_parameter, info.parameter_count);
        double *next = given->parameters;
        for (int64_t i = 0; i < info.parameter_count; ++i) {
            parameters[i] = info.parameters[i];
            parameters[i].values.data = next;
            next += element_count(&parameters[i].values);
        }
        spec.parameters = parameters;
        spec.parameter_count = info.parameter_count;
        assert_ok(markov_network_create(engine, &spec, &network));
    }
    return scratch_network(network);
}

markov_network_info network_info(const markov_network *network) {
    SIZED(markov_network_info, info);
    assert_ok(markov_network_describe(network, &info));
    return info;
}

int64_t element_count(const markov_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; ++axis) {
        count *= array->shape[axis];
    }
    return count;
}

int64_t flat_count(const markov_network *network) {
    const markov_network_info info = network_info(network);
    int64_t count = 0;
    for (int64_t i = 0; i < info.parameter_count; ++i) {
        count += element_count(&info.parameters[i].values);
    }
    return count;
}

double *flat_parameters(const markov_network *network) {
    const markov_network_info info = network_info(network);
    double *values = SCRATCH(double, flat_count(network));
    for (int64_t i = 0, done = 0; i < info.parameter_count; ++i) {
        const markov_array *own = &info.parameters[i].values;
        memcpy(values + done, own->data, element_count(own) * sizeof(double));
        done += element_count(own);
    }
    return values;
}

bool have_same_bits(const markov_network *one, const markov_network *other) {
    const int64_t count = flat_count(one);
    return count == flat_count(other) &&
           memcmp((const void *)flat_parameters(one), (const void *)flat_parameters(other),
                  count * sizeof(double)) == 0;
}

static markov_array blank_rows(const lesson *given, int64_t columns) {
    return markov_matrix(SCRATCH(double, given->rows *columns), MARKOV_FLOAT64, given->rows,
                         columns);
}

double *network_outputs(const markov_network *network, const lesson *given) {
    const markov_array outputs = blank_rows(given, given->outputs);
    assert_ok(markov_network_predict(network, lesson_inputs(given), NULL, &outputs, NULL));
    return outputs.data;
}

double network_loss(const markov_network *network, const lesson *given) {
    double loss = NAN;
    assert_ok(markov_network_loss(network, lesson_inputs(given), lesson_targets(given), NULL, &loss,
                                  NULL));
    return loss;
}

double *network_input_gradient(const markov_network *network, const lesson *given) {
    const markov_array gradient = blank_rows(given, given->inputs);
    assert_ok(markov_network_input_gradient(network, lesson_inputs(given), lesson_targets(given),
                                            NULL, &gradient, NULL));
    return gradient.data;
}

markov_network *train_network(const markov_network *start, const lesson *given,
                              markov_train_options options, markov_train_report *report) {
    markov_network *trained = NULL;
    options.struct_size = sizeof options;
    assert_ok(markov_network_train(start, lesson_inputs(given), lesson_targets(given), &options,
                                   &trained, report, NULL));
    return scratch_network(trained);
}

int32_t log_batch(void *log, const markov_train_batch *batch) {
    batch_log *own = log;
    if (own->count < COUNT(own->batches)) {
        own->batches[own->count] = *batch;
    }
    return stop_if(++own->count == own->limit);
}
