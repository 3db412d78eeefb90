// The particles of src/backend/swarm.hpp, as [dimension][particle]. The host defines DIMENSIONS,
// and `real` is double. Each group takes a tile of `tile` particles, a multiple of its size.

#define SWARM_KERNEL kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void
#define EACH_DIMENSION(d) for (int d = 0; d < DIMENSIONS; ++d)
#define EACH_IN_TILE(particle)                                                                     \
    for (long particle = get_group_id(0) * tile + get_local_id(0);                                 \
         particle < min((long)(get_group_id(0) + 1) * tile, count); particle += SUM_GROUP)

enum { WEIGHT, QUANTA, SQUARED_QUANTA, MOMENTS };

uint4 philox(uint4 words, uint2 key) {
    UNROLLED (turn, 10) {
        words = (uint4)(mul_hi(0xCD9E8D57U, words.z) ^ words.y ^ key.x, 0xCD9E8D57U * words.z,
                        mul_hi(0xD2511F53U, words.x) ^ words.w ^ key.y, 0xD2511F53U * words.x);
        key += (uint2)(0x9E3779B9U, 0xBB67AE85U);
    }
    return words;
}

double uniform_of(uint first, uint second) {
    return ((double)((ulong)first << 20 | second >> 12) + 0.5) * 0x1p-52;
}

void draw_normals(ulong seed, uint number, uint step, double *normals) {
    for (int d = 0; d < DIMENSIONS; d += 2) {
        const uint4 words = philox((uint4)(number, step, d / 2, 6), (uint2)(seed, seed >> 32));
        const double radius = sqrt(-2 * log(uniform_of(words.x, words.y)));
        const double half_turns = 2 * uniform_of(words.z, words.w);
        normals[d] = radius * cospi(half_turns);
        if (d + 1 < DIMENSIONS)
            normals[d + 1] = radius * sinpi(half_turns);
    }
}

double dot_row(global const double *matrix, int row, const double *vector) {
    double total = 0;
    EACH_DIMENSION(d) {
        total += matrix[row * DIMENSIONS + d] * vector[d];
    }
    return total;
}

/// `sighting` holds the constant, the `seen` values, and the matrix.
double log_density(global const double *sighting, int seen, int is_volatility, const double *x) {
    if (seen == 0)
        return 0;
    if (is_volatility)
        return sighting[0] - (x[0] + exp(sighting[1] - x[0])) / 2;
    double squares = 0;
    for (int row = 0; row < seen; ++row) {
        const double miss = sighting[1 + row] - dot_row(sighting + 1 + seen, row, x);
        squares += miss * miss;
    }
    return sighting[0] - squares / 2;
}

/// The group's highest value, and the lowest particle that has it.
double2 highest(double value, double particle, local double *shared) {
    const double peak = combine(LARGEST, value, shared, SUM_GROUP);
    const double lowest =
        -combine(LARGEST, value == peak ? -particle : -INFINITY, shared, SUM_GROUP);
    return (double2)(peak, lowest);
}

/// `motion` holds an offset, the root of the noise, and unless this is step 0 the transition. A
/// fault counts as an infinite log-weight.
SWARM_KERNEL move_particles(long count, long tile, ulong seed, long first, long step,
                            global const double *restrict motion,
                            global const double *restrict sighting, int seen, int is_volatility,
                            double shift, global double *restrict particles,
                            global double *restrict log_weights, global double2 *restrict peaks) {
    local double shared[SUM_GROUP];
    double peak = -INFINITY;
    long peak_particle = 0;
    EACH_IN_TILE(particle) {
        double normals[DIMENSIONS];
        double before[DIMENSIONS];
        double x[DIMENSIONS];
        draw_normals(seed, first + particle, step, normals);
        EACH_DIMENSION(d) {
            before[d] = step > 0 ? particles[d * count + particle] : 0;
        }
        bool is_sound = true;
        EACH_DIMENSION(d) {
            x[d] = motion[d] + dot_row(motion + DIMENSIONS, d, normals);
            if (step > 0)
                x[d] += dot_row(motion + DIMENSIONS * (1 + DIMENSIONS), d, before);
            particles[d * count + particle] = x[d];
            is_sound = is_sound && isfinite(x[d]);
        }
        const double log_weight =
            log_weights[particle] - shift + log_density(sighting, seen, is_volatility, x);
        log_weights[particle] = log_weight;
        const double height = is_sound && !isnan(log_weight) ? log_weight : INFINITY;
        if (height > peak) {
            peak = height;
            peak_particle = particle;
        }
    }
    const double2 best = highest(peak, peak_particle, shared);
    if (get_local_id(0) == 0)
        peaks[get_group_id(0)] = best;
}

/// One group gives the peak, and then its particle.
SWARM_KERNEL find_peak(long count, int tiles, global const double2 *restrict peaks,
                       global const double *restrict particles, global double *restrict result) {
    local double shared[SUM_GROUP];
    double2 best = (double2)(-INFINITY, 0);
    for (int index = get_local_id(0); index < tiles; index += SUM_GROUP)
        if (peaks[index].x > best.x)
            best = peaks[index];
    best = highest(best.x, best.y, shared);
    for (int d = get_local_id(0); d <= DIMENSIONS; d += SUM_GROUP)
        result[d] = d == 0 ? best.x : particles[(d - 1) * count + (long)best.y];
}

void put_sum(int which, double term, local double *shared, global double *sums) {
    const double total = combine(PLAIN_SUM, term, shared, SUM_GROUP);
    if (get_local_id(0) == 0)
        sums[which * get_num_groups(0) + get_group_id(0)] = total;
}

/// Gives [sum][tile]: a Tally's three, and unless `pivot` is NULL its offsets and its products.
SWARM_KERNEL tally_tiles(long count, long tile, double peak, int bits,
                         global const double *restrict pivot,
                         global const double *restrict particles,
                         global const double *restrict log_weights, global double *restrict weights,
                         global uint *restrict quanta, global double *restrict sums) {
    local double shared[SUM_GROUP];
    double total = 0;
    ulong all_quanta = 0;
    ulong squares = 0;
    EACH_IN_TILE(particle) {
        const double weight = exp(log_weights[particle] - peak);
        const ulong quantum = weight * (1UL << bits);
        weights[particle] = weight;
        quanta[particle] = quantum;
        total += weight;
        all_quanta += quantum;
        squares += quantum * quantum >> bits;
    }
    put_sum(WEIGHT, total, shared, sums);
    put_sum(QUANTA, all_quanta, shared, sums);
    put_sum(SQUARED_QUANTA, squares, shared, sums);
    for (int row = 0; row < (pivot ? DIMENSIONS : 0); ++row)
        for (int column = -1; column <= row; ++column) {
            total = 0;
            EACH_IN_TILE(particle) {
                total += weights[particle] * (particles[row * count + particle] - pivot[row]) *
                         (column < 0 ? 1 : particles[column * count + particle] - pivot[column]);
            }
            put_sum(MOMENTS + (column < 0 ? row : DIMENSIONS + row * (row + 1) / 2 + column), total,
                    shared, sums);
        }
}

double add_first(int count, global const double *values, local double *shared) {
    double total = 0;
    for (int index = get_local_id(0); index < count; index += SUM_GROUP)
        total += values[index];
    return combine(PLAIN_SUM, total, shared, SUM_GROUP);
}

/// A group for each sum.
SWARM_KERNEL add_tiles(int tiles, global const double *restrict sums,
                       global double *restrict result) {
    local double shared[SUM_GROUP];
    const double total = add_first(tiles, sums + get_group_id(0) * tiles, shared);
    if (get_local_id(0) == 0)
        result[get_group_id(0)] = total;
}

/// Gives Comb::copies_up_to() at the end of each particle's quanta.
SWARM_KERNEL count_copies(long count, long tile, double all_quanta, double density, double offset,
                          global const double *restrict sums, global const uint *restrict quanta,
                          global uint *restrict ends) {
    local double shared[SUM_GROUP];
    const int item = get_local_id(0);
    double before = add_first(get_group_id(0), sums + QUANTA * get_num_groups(0), shared);
    for (long done = 0; done < tile; done += SUM_GROUP) {
        const long particle = get_group_id(0) * tile + done + item;
        double running = particle < count ? quanta[particle] : 0;
        for (int reach = 1; reach <= SUM_GROUP; reach *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            shared[item] = running;
            barrier(CLK_LOCAL_MEM_FENCE);
            running += item >= reach ? shared[item - reach] : 0;
        }
        running += before;
        before += shared[SUM_GROUP - 1];
        if (particle < count)
            ends[particle] =
                running == all_quanta ? count : min((long)fma(running, density, offset), count);
    }
}

/// Each copy searches for its parent, so one particle with all the weight takes no longer.
SWARM_KERNEL copy_particles(long count, global const uint *restrict ends,
                            global const double *restrict parents,
                            global double *restrict particles,
                            global double *restrict log_weights) {
    const long copy = get_global_id(0);
    if (copy >= count)
        return;
    uint low = 0;
    for (uint high = count - 1; low < high;) {
        const uint middle = low + (high - low) / 2;
        if (ends[middle] > copy)
            high = middle;
        else
            low = middle + 1;
    }
    EACH_DIMENSION(d) {
        particles[d * count + copy] = parents[d * count + low];
    }
    log_weights[copy] = 0;
}
