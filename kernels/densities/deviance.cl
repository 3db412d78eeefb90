// count log(count / rate) - (count - rate). Near the rate that cancels, and it is taken from the
// series of atanh in v = (count - rate) / (count + rate).
real deviance(real count, real rate, real log_rate) {
    const real gap = count - rate;
    const real v = gap / (count + rate);
    real series = 0;
#pragma unroll
    for (int term = sizeof(real) == sizeof(double) ? 16 : 7; term > 0; --term)
        series = series * (v * v) + (real)(2.0 / (2 * term + 1));
    const real near = v * (count * (v * v) * series + gap);
    const real far = count * (log(count) - log_rate) - gap;
    return count == 0 ? rate : 9 * v * v < 1 ? near : far;
}
