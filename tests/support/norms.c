#include "support/norms.h"

#include "support/random.h"

norm_layout native_layout(const target *on) {
    const markov_type type =
        on->precision == MARKOV_PRECISION_FLOAT32 ? MARKOV_FLOAT32 : MARKOV_FLOAT64;
    return (norm_layout){type, type, C_ORDER, false};
}

static int rank_of(const norm_problem *given) {
    int rank = 0;
    while (rank < MARKOV_MAX_RANK && given->shape[rank] > 0) {
        ++rank;
    }
    return rank;
}

int64_t norm_size(const norm_problem *given) {
    int64_t size = 1;
    for (int axis = 0; axis < rank_of(given); ++axis) {
        size *= given->shape[axis];
    }
    return size;
}

int64_t norm_channels(const norm_problem *given) {
    return given->shape[given->channels_first ? 1 : rank_of(given) - 1];
}

static double *draw(rng *random, int64_t count, double centre) {
    double *values = SCRATCH(double, count);
    for (int64_t i = 0; i < count; ++i) {
        values[i] = centre + (double)(random_below(random, 129) - 64) / 64;
    }
    return values;
}

norm_problem random_norm_problem(norm_problem outline) {
    const int64_t size = norm_size(&outline);
    const int64_t channels = norm_channels(&outline);
    rng random = {size};
    outline.input = draw(&random, size, 0);
    outline.output_gradient = draw(&random, size, 0);
    outline.scale = draw(&random, channels, 0.5);
    outline.shift = draw(&random, channels, 0);
    outline.running_mean = draw(&random, channels, 0);
    outline.running_variance = draw(&random, channels, 1.5);
    return outline;
}

static buffer *held_buffer(markov_type type, memory_order order, int64_t rows, int64_t columns,
                           const double *values) {
    buffer *made = SCRATCH(buffer, 1);
    *made = new_buffer(type, order, rows, columns);
    if (values) {
        fill_buffer(made, values);
    }
    return made;
}

/** A matrix whose columns are split into the input's later dimensions. `values` may be NULL. */
static buffer *like_input(const norm_problem *given, markov_type type, memory_order order,
                          const double *values) {
    buffer *made =
        held_buffer(type, order, given->shape[0], norm_size(given) / given->shape[0], values);
    made->array.rank = rank_of(given);
    int64_t stride = made->array.strides[1];
    for (int axis = made->array.rank - 1; axis > 0; --axis) {
        made->array.shape[axis] = given->shape[axis];
        made->array.strides[axis] = stride;
        stride *= given->shape[axis];
    }
    return made;
}

static buffer *per_channel(const norm_problem *given, norm_layout layout, const double *values) {
    return held_buffer(layout.real_type, layout.order, norm_channels(given), AS_VECTOR, values);
}

static markov_norm_options options_of(const norm_problem *given, norm_layout layout) {
    return (markov_norm_options){sizeof(markov_norm_options),
                                 .scale = &per_channel(given, layout, given->scale)->array,
                                 .shift = &per_channel(given, layout, given->shift)->array,
                                 .epsilon = given->epsilon,
                                 .channels_first = given->channels_first,
                                 .training = given->kind == TRAINING_NORM};
}

norm_results run_norm(markov_engine *engine, const norm_problem *given, norm_layout layout,
                      markov_report *report) {
    const bool is_layer = given->kind == LAYER_NORM;
    const buffer *input = like_input(given, layout.input_type, layout.order, given->input);
    const buffer *mean = per_channel(given, layout, given->running_mean);
    const buffer *variance = per_channel(given, layout, given->running_variance);
    const buffer *batch_mean = per_channel(given, layout, NULL);
    const buffer *batch_variance = per_channel(given, layout, NULL);
    markov_norm_options options = options_of(given, layout);
    if (!is_layer) {
        options.running_mean = &mean->array;
        options.running_variance = &variance->array;
    }
    if (options.training) {
        options.running_rate = given->running_rate;
        options.batch_mean = &batch_mean->array;
        options.batch_variance = &batch_variance->array;
    }

    /* Backward first: the forward results then show that it changed none of its inputs. */
    const buffer *by_output =
        like_input(given, layout.real_type, layout.order, given->output_gradient);
    const buffer *by_input = like_input(given, layout.real_type, layout.order, NULL);
    const buffer *by_scale = per_channel(given, layout, NULL);
    const buffer *by_shift = per_channel(given, layout, NULL);
    const markov_norm_gradients gradients = {sizeof gradients, &by_input->array, &by_scale->array,
                                             &by_shift->array};
    assert_ok((is_layer ? markov_layer_norm_backward : markov_batch_norm_backward)(
        engine, &input->array, &by_output->array, &options, &gradients, NULL, NULL));
    assert_all_near(drain_buffer(by_output), given->output_gradient, norm_size(given), 0);

    const buffer *output =
        layout.in_place ? input : like_input(given, layout.real_type, layout.order, NULL);
    assert_ok((is_layer ? markov_layer_norm : markov_batch_norm)(engine, &input->array, &options,
                                                                 &output->array, NULL, report));
    if (!layout.in_place) {
        assert_all_near(drain_buffer(input), given->input, norm_size(given), 0);
    }
    const norm_results results = {drain_buffer(output),     drain_buffer(by_input),
                                  drain_buffer(by_scale),   drain_buffer(by_shift),
                                  drain_buffer(mean),       drain_buffer(variance),
                                  drain_buffer(batch_mean), drain_buffer(batch_variance)};
    if (given->kind == RUNNING_NORM) {
        assert_all_near(results.running_mean, given->running_mean, norm_channels(given), 0);
        assert_all_near(results.running_variance, given->running_variance, norm_channels(given), 0);
    }
    return results;
}

static double magnitude(const double *values, int64_t count) {
    double most = 1;
    for (int64_t i = 0; i < count; ++i) {
        most = fmax(most, fabs(values[i]));
    }
    return most;
}

void assert_norm_results(const norm_problem *given, const norm_results *actual,
                         const norm_results *right, double tolerance) {
#define COMPARE(field, count)                                                                      \
    check_all_near(__FILE__, __LINE__, #field, actual->field, right->field, count,                 \
                   magnitude(right->field, count) * tolerance)
    const int64_t channels = norm_channels(given);
    COMPARE(output, norm_size(given));
    COMPARE(by_input, norm_size(given));
    COMPARE(by_scale, channels);
    COMPARE(by_shift, channels);
    if (given->kind == TRAINING_NORM) {
        COMPARE(running_mean, channels);
        COMPARE(running_variance, channels);
        COMPARE(batch_mean, channels);
        COMPARE(batch_variance, channels);
    }
}
