#include "support/random.h"

#include <math.h>

/* SplitMix64. */
double random_uniform(rng *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return ((double)((bits ^ (bits >> 31U)) >> 12U) + 0.5) * 0x1p-52;
}

double random_normal(rng *random) {
    const double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

int64_t random_below(rng *random, int64_t bound) {
    return (int64_t)(random_uniform(random) * (double)bound);
}

int64_t random_choice(rng *random, const double *probabilities, int64_t count) {
    double left = random_uniform(random);
    int64_t choice = 0;
    for (int64_t i = 0; i < count && left > 0; ++i) {
        if (probabilities[i] > 0) {
            choice = i;
            left -= probabilities[i];
        }
    }
    return choice;
}

void random_distribution(rng *random, bool zeros, double *probabilities, int64_t count) {
    const int64_t kept = random_below(random, count);
    double total = 0;
    for (int64_t i = 0; i < count; ++i) {
        const bool zero = zeros && i != kept && random_below(random, 3) == 0;
        probabilities[i] = zero ? 0 : 0.1 + random_uniform(random);
        total += probabilities[i];
    }
    for (int64_t i = 0; i < count; ++i) {
        probabilities[i] /= total;
    }
}
