// The arithmetic of one program. The host defines REAL, one of SCALED, LOGARITHMIC and MAX_PLUS,
// and the limits FLOOR, TINY, LEAST_EXPONENT and GAIN; backend/lanes/semiring.hpp explains them.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define JOIN(a, b) a##b
#define VECTOR_OF(type, count) JOIN(type, count)

typedef REAL real;
typedef VECTOR_OF(REAL, 2) real2;
typedef VECTOR_OF(REAL, 4) real4;

#define UNROLLED(n, count) _Pragma("unroll") for (int n = 0; n < (count); ++n)

#define MINUS_INFINITY ((real)-INFINITY)

// fmax is slow on doubles, and no NaN that matters comes this way.
real larger(real a, real b) {
    return sizeof(real) == sizeof(float) ? fmax(a, b) : a > b ? a : b;
}

// NVIDIA's approximate float operations are good to two units of rounding, beyond that of their
// argument. No subnormal number comes to or from them.
real reciprocal(real a) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float)) {
        float result;
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"((float)a));
        return result;
    }
#endif
    return 1 / a;
}

real exponential(real a) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float)) {
        float result;
        asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"((float)a * M_LOG2E_F));
        return result;
    }
#endif
    return exp(a);
}

// Brings memory that will be read much later into the shared cache. It takes no register.
void prefetch_line(global const void *address) {
#ifdef NVIDIA
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Marks a value that is loaded a turn of its loop early. NVIDIA's compiler would otherwise carry
// the address round the loop in its place, and load it just when it is needed.
float early_float(float value) {
#ifdef NVIDIA
    asm("" : "+f"(value));
#endif
    return value;
}

double early_double(double value) {
#ifdef NVIDIA
    asm("" : "+d"(value));
#endif
    return value;
}

#define EARLY(value) (sizeof(value) == sizeof(float) ? early_float(value) : early_double(value))

// A log-likelihood: a sum, plus the logarithm of fraction * 2^exponent.
typedef struct {
    double sum;
    real fraction;
    int exponent;
} Score;

Score no_score(void) {
    const Score score = {0, 1, 0};
    return score;
}

double score_value(const Score score) {
    return score.sum + (log((double)score.fraction) + score.exponent * M_LN2);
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

real from_exact_probability(double a) {
    return a;
}

real to_probability(real a) {
    return a;
}

// Whether a step is possible, and within the reach of the precision.
bool is_sound(real total, real peak, float reach) {
    return total >= FLOOR && fabs(peak) <= reach;
}

// A sound total keeps the product normal, so this needs none of frexp's branches.
void add_step(Score *score, real total, real peak) {
    score->sum += peak;
    const real product = score->fraction * total;
    if (sizeof(real) == sizeof(float)) {
        const int bits = as_int((float)product);
        score->exponent += (bits >> 23) - 127;
        score->fraction = as_float((bits & 0x7FFFFF) | as_int(1.0f));
    } else {
        const long bits = as_long((double)product);
        score->exponent += (int)(bits >> 52) - 1023;
        score->fraction = as_double((bits & 0xFFFFFFFFFFFFFL) | as_long(1.0));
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
#else
    // Neither is above zero, so the larger has the lower bits. Some devices take the least of three
    // integers in one instruction.
    if (sizeof(real) == sizeof(float))
        return as_float(min(as_uint((float)a), as_uint((float)b)));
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

// The logarithm comes before any narrowing, which would lose the smallest.
real from_exact_probability(double a) {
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

real quad_product(real4 a, real4 b) {
    return plus(times_plus(a.x, b.x, times(a.y, b.y)), times_plus(a.z, b.z, times(a.w, b.w)));
}
