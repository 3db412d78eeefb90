/* Distributions of one number, over whole arrays. Part of <markov/markov.h>. */
#ifndef MARKOV_DISTRIBUTION_H
#define MARKOV_DISTRIBUTION_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A scalar family and its parameters:
 *
 * - "gaussian": "means" and "variances".
 * - "student_t": "locations", "scales" and "degrees_of_freedom".
 * - "log_normal": "log_means" and "log_variances", which are those of the logarithm.
 * - "exponential": "rates".
 * - "gamma": "shapes" and "scales".
 * - "zero_inflated_gamma": those, and "zero_probabilities".
 * - "von_mises": "means" and "concentrations". Angles are in radians.
 * - "bernoulli": "probabilities".
 * - "poisson": "rates".
 * - "negative_binomial": "means" and "dispersions". The variance is mean + mean^2 / dispersion.
 * - "uniform": "lows" and "highs". Models do not have it.
 *
 * The parameters and the values broadcast to the shape of the output: last dimensions are aligned,
 * and those that are absent or of extent 1 repeat. The calls run in float64 on the engine's
 * threads, and the output may overlap the inputs.
 */
typedef struct markov_distribution {
    uint64_t struct_size;
    const char *family;
    const markov_parameter *parameters;
    int64_t parameter_count;
} markov_distribution;

typedef enum markov_quantity {
    /** -inf outside the support. For counts, and for an inflated zero, the log-probability. */
    MARKOV_QUANTITY_LOG_DENSITY = 0,
    MARKOV_QUANTITY_DENSITY = 1,
    /** The probability of the value or less. An angle is first brought within -pi to pi. */
    MARKOV_QUANTITY_CDF = 2,
    /** 1 minus that, but accurate in the far upper tail. */
    MARKOV_QUANTITY_SURVIVAL = 3
} markov_quantity;

/**
 * Finds a markov_quantity at each value. A value affects only its own result, which is NaN only if
 * the value is.
 */
MARKOV_API markov_status markov_distribution_evaluate(markov_engine *engine,
                                                      const markov_distribution *distribution,
                                                      int32_t quantity, const markov_array *values,
                                                      const markov_call_options *options,
                                                      const markov_array *results);

/**
 * Fills `draws`, which may hold integers if the family gives counts. Each draw depends only on the
 * seed, its parameters and its position in C order.
 */
MARKOV_API markov_status markov_distribution_sample(markov_engine *engine,
                                                    const markov_distribution *distribution,
                                                    uint64_t seed,
                                                    const markov_call_options *options,
                                                    const markov_array *draws);

#ifdef __cplusplus
}
#endif

#endif
