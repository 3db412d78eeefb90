// A network's operations on single elements, and its losses. backend/calculator.hpp defines them,
// and the enumerations are in the host's order.

enum { RECTIFIER, TANH, LOGISTIC };
enum { CROSS_ENTROPY, SQUARED_ERROR };
enum { SGD, MOMENTUM, ADAM };

INLINE long own_element(void) {
    return (long)get_group_id(0) * SUM_GROUP + get_local_id(0);
}

KERNEL gather(const long count, const long columns, global const real *table, const int holds_bytes,
              global const long *picks, const long first_pick, TENSOR(target)) {
    const long at = own_element();
    if (at >= count)
        return;
    const long row = at / columns;
    const long source = at + (picks[first_pick + row] - row) * columns;
    START(target)[at] = holds_bytes ? ((global const uchar *)table)[source] : table[source];
}

KERNEL activate(const long count, const int kind, const double slope, TENSOR(input),
                TENSOR(output)) {
    const long at = own_element();
    if (at >= count)
        return;
    const real x = START(input)[at];
    START(output)
    [at] = kind == RECTIFIER ? (x > 0 ? x : (real)slope * x)
           : kind == TANH    ? tanh(x)
                             : 1 / (1 + exp(-x));
}

KERNEL activate_backward(const long count, const int kind, const double slope, TENSOR(output),
                         TENSOR(gradient)) {
    const long at = own_element();
    if (at >= count)
        return;
    const real y = START(output)[at];
    START(gradient)
    [at] *= kind == RECTIFIER ? (y > 0 ? 1 : (real)slope) : kind == TANH ? 1 - y * y : y * (1 - y);
}

KERNEL descend(const long count, const int optimiser, const double rate, const double momentum,
               const double decay, const double epsilon, TENSOR(mean), TENSOR(mean_square),
               TENSOR(gradient), TENSOR(parameters)) {
    const long at = own_element();
    if (at >= count)
        return;
    const real g = START(gradient)[at];
    real step = g;
    if (optimiser != SGD) {
        step = (real)momentum * START(mean)[at] + (real)(optimiser == ADAM ? 1 - momentum : 1) * g;
        START(mean)[at] = step;
    }
    if (optimiser == ADAM) {
        const real square = (real)decay * START(mean_square)[at] + (real)(1 - decay) * g * g;
        START(mean_square)[at] = square;
        step /= sqrt(square) + (real)epsilon;
    }
    START(parameters)[at] -= (real)rate * step;
}

INLINE real target_at(global const real *given, bool has_classes, long column) {
    return has_classes ? (long)given[0] == column : given[column];
}

// A team takes a row.
KERNEL compare(const Teams teams, const int loss, const double weight, TENSOR(outputs),
               TENSOR(targets), const long target_columns, TENSOR(losses), TENSOR(gradient)) {
    local double4 room[SUM_GROUP];
    Seat seat;
    take_seat(&teams, get_group_id(0), &seat);
    const long columns = teams.length;
    global const real *const y = START(outputs) + seat.strip * columns;
    global const real *const given = START(targets) + seat.strip * target_columns;
    const bool has_classes = target_columns < columns;
    const bool has_target = has_classes ? given[0] >= 0 : !isnan(given[0]);
    const long own_end = has_more(&seat) ? columns : 0;
    const long end = has_target ? own_end : 0;

    real peak = MINUS_INFINITY;
    for (long column = seat.member; column < end; column += teams.members)
        peak = larger(y[column], peak);
    peak = pool(LARGEST, (double)peak, &teams, &seat, room).x;

    // The exponentials, the targets, and the loss but for the logarithm of the first.
    double4 sums = 0;
    for (long column = seat.member; column < end; column += teams.members) {
        const real t = target_at(given, has_classes, column);
        const double gap = y[column] - t;
        sums += loss == CROSS_ENTROPY
                    ? (double4)(exp(y[column] - peak), t, t > 0 ? t * (peak - y[column]) : 0, 0)
                    : (double4)(0, 0, gap * gap, 0);
    }
    sums = pool(PLAIN_SUM, sums, &teams, &seat, room);

    const double share = loss == CROSS_ENTROPY ? sums.y / sums.x : 1.0 / columns;
    for (long column = seat.member; column < own_end; column += teams.members) {
        double slope = 0;
        if (has_target) {
            const real t = target_at(given, has_classes, column);
            slope = loss == CROSS_ENTROPY ? share * exp(y[column] - peak) - t
                                          : 2 * share * (y[column] - t);
        }
        START(gradient)[seat.strip * columns + column] = weight * slope;
    }
    if (seat.leads) {
        const double total = loss == CROSS_ENTROPY ? sums.z + sums.y * log(sums.x) : sums.z * share;
        START(losses)[seat.strip] = has_target ? weight * total : 0;
    }
}
