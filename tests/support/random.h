/* Seeded random numbers that owe nothing to the library's own. */
#ifndef MARKOV_TESTS_RANDOM_H
#define MARKOV_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/** Start one as `rng random = {seed}`. */
typedef struct rng {
    uint64_t state;
} rng;

/** Uniform on the open interval (0, 1). */
double random_uniform(rng *random);
double random_normal(rng *random);
/** Uniform on 0 to `bound` - 1. */
int64_t random_below(rng *random, int64_t bound);
/** An index drawn from a distribution; never one of probability zero. */
int64_t random_choice(rng *random, const double *probabilities, int64_t count);
/** Fills a distribution. With `zeros`, about a third of its entries are 0, but never all. */
void random_distribution(rng *random, bool zeros, double *probabilities, int64_t count);

#endif
