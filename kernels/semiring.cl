// The arithmetic of one program. The host defines REAL, one of SCALED, LOGARITHMIC and MAX_PLUS,
// and the limits FLOOR, TINY, LEAST_EXPONENT and GAIN; backend/lanes/semiring.hpp explains them.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define JOIN(a, b) a##b
#define VECTOR_OF(type, count) JOIN(type, count)

typedef REAL real;
typedef VECTOR_OF(REAL, 4) real4;

#define MINUS_INFINITY ((real)-INFINITY)

// fmax is slow on doubles, and no NaN that matters comes this way.
real larger(real a, real b) {
    return sizeof(real) == sizeof(float) ? fmax(a, b) : a > b ? a : b;
}

// NVIDIA's native float operations are good to two units of rounding, beyond that of their
// argument.
real reciprocal(real a) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float))
        return native_recip((float)a);
#endif
    return 1 / a;
}

real exponential(real a) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float))
        return native_exp((float)a);
#endif
    return exp(a);
}

// Asks for memory that a later step will read.
void prefetch_line(global const void *address) {
#ifdef NVIDIA
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

// A log-likelihood, as a sum and a product whose logarithm is yet to be added.
typedef struct {
    double sum;
    double product;
} Score;

double score_value(const Score score) {
    return score.sum + log(score.product);
}

#ifdef SCALED

#define ZERO ((real)0)
#define ONE ((real)1)

real plus(real a, real b) {
    return a + b;
}

real times(real a, real b) {
    return a * b;
}

real times_plus(real a, real b, real sum) {
    return a * b + sum;
}

real inverse(real a) {
    return reciprocal(larger(a, FLOOR));
}

real from_probability(real a) {
    return a;
}

real to_probability(real a) {
    return a;
}

// Whether a step is possible, and within the reach of the precision.
bool is_sound(real total, real peak, float reach) {
    return total >= FLOOR && fabs(peak) <= reach;
}

void add_step(Score *score, real total, real peak) {
    score->sum += peak;
    score->product *= total;
    if (score->product < 1e-150) { // One more sound total cannot make it underflow.
        score->sum = score_value(*score);
        score->product = 1;
    }
}

// The predicted probability times the density over the largest, held above zero if both are.
real observe(real predicted, real relative_log_density) {
    const real product = predicted * exponential(larger(relative_log_density, LEAST_EXPONENT));
    return predicted > 0 && relative_log_density > MINUS_INFINITY ? larger(product, TINY) : 0;
}

// A value that was only held above zero leaves the recursion as zero.
real release(real held) {
    return held > TINY ? held : 0;
}

// The next predicted value, from its product with the forward matrix.
real predict(real product, real inverse_total) {
    return product * (inverse_total * (1 / GAIN));
}

bool is_untrusted(real product, real total) {
    return product > 0 && product < total * (FLOOR * GAIN);
}

#else

#define ZERO MINUS_INFINITY
#define ONE ((real)0)

real plus(real a, real b) {
#ifdef LOGARITHMIC
    const real gap = fabs(a - b);
    if (gap < 40) // Further apart, or both zero, the smaller adds nothing.
        return larger(a, b) + log1p(exp(-gap));
#endif
    return larger(a, b);
}

real times(real a, real b) {
    return a + b;
}

real times_plus(real a, real b, real sum) {
    return plus(sum, a + b);
}

real inverse(real a) {
    return a > ZERO ? -a : 0;
}

real from_probability(real a) {
    return log(a);
}

real to_probability(real a) {
    return exp(a);
}

bool is_sound(real total, real peak, float reach) {
    return total > -reach && fabs(peak) <= reach;
}

void add_step(Score *score, real total, real peak) {
    score->sum += total + peak;
}

real observe(real predicted, real relative_log_density) {
    return predicted > ZERO ? predicted + relative_log_density : ZERO;
}

real release(real held) {
    return held;
}

real predict(real product, real inverse_total) {
    return product + inverse_total;
}

bool is_untrusted(real product, real total) {
    return false;
}

#endif
