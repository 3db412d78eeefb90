// Follows deviance.cl, and mirrors model/scalar/layout.hpp. The host defines KINDS, so that only
// the code of the model's own kinds is built: with FIXED_COLUMNS, a byte for each column's kind;
// otherwise a bit for each kind.

enum {
    CATEGORICAL_COLUMN,
    BERNOULLI_COLUMN,
    POISSON_COLUMN,
    EXPONENTIAL_COLUMN,
    NEGATIVE_BINOMIAL_COLUMN,
    GAUSSIAN_COLUMN,
    LOG_NORMAL_COLUMN,
    GAMMA_COLUMN,
    STUDENT_T_COLUMN,
    VON_MISES_COLUMN
};
enum { COLUMN_FIELDS = 8, STIRLING_SHIFT = 10 };

#ifdef FIXED_COLUMNS
#define IS(kind) ((KINDS >> 8 * column & 255) == kind##_COLUMN)
#else
#define IS(kind) ((KINDS >> kind##_COLUMN & 1) == 1 && field[-1] == kind##_COLUMN)
#endif

// The sum of B(2 k) s^(k - 1) / divisor(2 k), over the Bernoulli numbers B(2) to B(12).
#define BERNOULLI_TERM(number, n, divisor) (real)((number) / divisor(n))
#define BERNOULLI_SERIES(s, d)                                                                     \
    (BERNOULLI_TERM(1.0 / 6, 2, d) +                                                               \
     (s) * (BERNOULLI_TERM(-1.0 / 30, 4, d) +                                                      \
            (s) * (BERNOULLI_TERM(1.0 / 42, 6, d) +                                                \
                   (s) * (BERNOULLI_TERM(-1.0 / 30, 8, d) +                                        \
                          (s) * (BERNOULLI_TERM(5.0 / 66, 10, d) +                                 \
                                 (s)*BERNOULLI_TERM(-691.0 / 2730, 12, d))))))
#define OF_LOG_GAMMA(n) ((n) * ((n)-1))
#define OF_DIGAMMA(n) (n)
#define OF_TRIGAMMA(n) 1

// x log x - x - log Gamma(x + 1), by Stirling's series. Small arguments first move up.
real count_peak(real x) {
    const bool is_small = x < STIRLING_SHIFT;
    const real u = is_small ? x + STIRLING_SHIFT : x;
    const real inverse = 1 / u;
    const real large = (real)-0.918938533204672742 - log(u) / 2 -
                       inverse * BERNOULLI_SERIES(inverse * inverse, OF_LOG_GAMMA);
    if (!is_small)
        return large;
    real product = 1;
    UNROLLED (step, STIRLING_SHIFT - 1)
        product *= (x + (step + 1)) * inverse;
    return x == 0 ? 0 : large + STIRLING_SHIFT + log(product) + x * log(x * inverse);
}

// polygamma_terms(), with the sums of reciprocals from a product's derivatives.
double2 polygamma_terms(double base, double x) {
    const double inverse = 1 / (base + x + STIRLING_SHIFT);
    const double square = inverse * inverse;
    double product = 1;
    double slope = 0;
    double half_bend = 0;
    UNROLLED (step, STIRLING_SHIFT) {
        const double factor = base + x + step;
        half_bend = half_bend * factor + slope;
        slope = slope * factor + product;
        product *= factor;
    }
    const double reciprocals = slope / product;
    const double first = square * BERNOULLI_SERIES(square, OF_DIGAMMA) + inverse / 2 + reciprocals;
    const double second = square * (inverse * BERNOULLI_SERIES(square, OF_TRIGAMMA) + 0.5) +
                          reciprocals * reciprocals - 2 * half_bend / product;
    const double ratio = x / (base + STIRLING_SHIFT);
    return (double2)(log1p(ratio) - first, ratio * inverse - second);
}

// y - 1 - log y, for y = x / mean.
real gamma_distance(global const real *field, real x) {
    return deviance(field[0], x, log(x)) * field[2];
}

real half_sine(global const real *field, real x) {
    return sin(x / 2) * field[0] - cos(x / 2) * field[1];
}

real column_log_density(global const real *block, int column, real x) {
    global const real *field = block + column * COLUMN_FIELDS + 1;
    if (IS(CATEGORICAL))
        return block[(int)field[0] + (int)x];
    if (IS(BERNOULLI))
        return x == 0 ? field[0] : field[1];
    if (IS(POISSON))
        return count_peak(x) - deviance(x, field[0], field[1]);
    if (IS(EXPONENTIAL))
        return field[1] - field[0] * x;
    if (IS(NEGATIVE_BINOMIAL)) {
        const real trials = x + field[0];
        const real log_trials = log(trials);
        return field[6] + count_peak(x) - count_peak(trials) - log_trials -
               deviance(x, trials * field[4], log_trials + field[5]) -
               deviance(field[0], trials * field[2], log_trials + field[3]);
    }
    if (IS(GAUSSIAN) || IS(LOG_NORMAL)) {
        const real value = IS(LOG_NORMAL) ? log(x) : x;
        const real z = (value - field[0]) * field[1];
        return field[2] - z * z - (IS(LOG_NORMAL) ? value : 0);
    }
    if (IS(GAMMA))
        return x > 0 ? field[4] - field[3] * gamma_distance(field, x) - log(x) : field[5];
    if (IS(STUDENT_T)) {
        const real z = (x - field[0]) * field[1];
        return field[3] - field[2] * log1p(z * z);
    }
    const real sine = IS(VON_MISES) ? half_sine(field, x) : 0;
    return field[3] - field[2] * sine * sine;
}

// A missing value is worked as 0 or 1, whichever its kind allows, and then left out.
real stand_in(global const real *field, int column) {
    return IS(CATEGORICAL) ? 0 : 1;
}

real log_density(const Emission *emission, const Row *row, int state) {
    global const real *block = parameters_of(emission, state);
    real total = 0;
    FOR_COLUMNS (column) {
        const real x = centred(emission, row, column);
        const real term = column_log_density(
            block, column, isnan(x) ? stand_in(block + column * COLUMN_FIELDS + 1, column) : x);
        total += isnan(x) ? 0 : term;
    }
    return total;
}

#define ADD(term) SUM(sums, next++) += weight * (term)

void accumulate(const Emission *emission, const Row *row, int state, double row_weight, Sums sums) {
    int next = 0;
    FOR_COLUMNS (column) {
        global const real *field = parameters_of(emission, state) + column * COLUMN_FIELDS + 1;
        const real value = centred(emission, row, column);
        const real x = isnan(value) ? stand_in(field, column) : value;
        const double weight = isnan(value) ? 0 : row_weight;
        if (IS(CATEGORICAL)) {
            SUM(sums, next + (int)x) += weight;
            next += (int)field[1];
            continue;
        }
        ADD(IS(BERNOULLI) ? 1 - x : IS(GAMMA) && x == 0 ? 0 : 1);
        if (IS(GAUSSIAN) || IS(LOG_NORMAL)) {
            const double deviation = (IS(LOG_NORMAL) ? log(x) : x) - field[0];
            ADD(deviation);
            ADD(deviation * deviation);
        } else if (IS(GAMMA)) {
            ADD(x * field[2]);
            ADD(x == 0 ? 0 : gamma_distance(field, x));
            ADD(x == 0 ? 1 : 0);
        } else if (IS(STUDENT_T)) {
            const real z = (x - field[0]) * field[1];
            const real g = 1 / (1 + z * z);
            const real b = z * z * g;
            ADD(log1p(z * z));
            ADD(g);
            ADD(b);
            ADD(b * b);
            ADD(b * b * b);
            ADD(g * z);
            ADD(g * z * b);
        } else if (IS(VON_MISES)) {
            const real sine = half_sine(field, x);
            ADD(2 * sine * (cos(x / 2) * field[0] + sin(x / 2) * field[1]));
            ADD(2 * sine * sine);
        } else {
            ADD(x);
            if (IS(NEGATIVE_BINOMIAL)) {
                const double2 terms = polygamma_terms(field[0], x);
                ADD(terms.x);
                ADD(terms.y);
            }
        }
    }
}

#undef ADD
#undef IS
