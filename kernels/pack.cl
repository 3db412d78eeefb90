// Packs a large transition matrix, as padded_matrix() in src/backend/lanes/weights.hpp packs a
// small one. It is a program by itself, for both precisions.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/// A device may flush a subnormal float, which would make a possible transition impossible.
double widen(uint bits) {
    const uint size = bits & 0x7FFFFFFFU;
    return size < 0x00800000U ? size * 0x1p-149 : (double)as_float(size);
}

/// `piece` holds the stored rows from `first` on, as floats or doubles. Those of the `rows` that
/// lie past the last state are padding. Neighbouring work-items write neighbouring weights.
kernel void pack_rows(global const void *piece, int piece_is_float, global const double *divisors,
                      int first, int rows, int states, int pitch, int transposes,
                      int takes_logarithms, double gain, double least, int packed_is_float,
                      global void *packed) {
    const uint item = get_global_id(0);
    if (item >= (uint)rows * pitch)
        return;
    const uint row = transposes ? item % rows : item / pitch;
    const uint to = transposes ? item / rows : item % pitch;
    const uint from = first + row;

    double probability = 0;
    if (from < states && to < states) {
        const uint entry = row * states + to;
        probability = (piece_is_float ? widen(((global const uint *)piece)[entry])
                                      : ((global const double *)piece)[entry]) /
                      divisors[from];
    }
    const double weight = takes_logarithms  ? log(probability)
                          : probability > 0 ? fmax(probability * gain, least)
                                            : 0;
    const ulong place = transposes ? (ulong)to * pitch + from : (ulong)from * pitch + to;
    if (packed_is_float)
        ((global float *)packed)[place] = (float)weight;
    else
        ((global double *)packed)[place] = weight;
}
