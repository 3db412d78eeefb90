#include "algorithm/fit/labels.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Larger alphabets get random codes of this length.
constexpr Index longest_code = 8;
constexpr int k_means_rounds = 4;

using Labels = std::vector<Index>;

Points symbol_codes(Index symbols, Random &random) {
    Points codes{std::min(symbols, longest_code), {}};
    for (Index symbol = 0; symbol < symbols; ++symbol)
        for (Index axis = 0; axis < codes.dimensions; ++axis)
            codes.values.push_back(symbols > longest_code ? random.normal() : symbol == axis);
    return codes;
}

double squared_distance(std::span<const double> a, std::span<const double> b) {
    double total = 0;
    for (std::size_t axis = 0; axis < a.size(); ++axis)
        total += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return total;
}

/// The mean of each group. An empty one keeps its place in `centres`.
void move_centres(const Points &points, const Labels &labels, Points &centres) {
    const Index dimensions = points.dimensions;
    std::vector<double> sums(centres.values.size());
    std::vector<double> sizes(centres.count());
    for (Index point = 0; point < std::ssize(labels); ++point) {
        ++sizes[labels[point]];
        for (Index axis = 0; axis < dimensions; ++axis)
            sums[labels[point] * dimensions + axis] += points[point][axis];
    }
    for (Index entry = 0; entry < std::ssize(sums); ++entry)
        if (sizes[entry / dimensions] > 0)
            centres.values[entry] = sums[entry] / sizes[entry / dimensions];
}

/// The points as seen along a random direction.
Points projected(const Points &points, Random &random) {
    std::vector<double> direction(points.dimensions);
    std::ranges::generate(direction, [&] { return random.normal(); });
    Points line{1, std::vector<double>(points.count())};
    for (Index point = 0; point < std::ssize(line.values); ++point)
        line.values[point] =
            std::inner_product(direction.begin(), direction.end(), points[point].begin(), 0.0);
    return line;
}

/// Each point's distance from the centre: overall, or along one direction to show correlations.
Points distances(Points points, Random &random) {
    if (random.below(2) == 0)
        points = projected(points, random);
    Points centre{points.dimensions, std::vector<double>(points.dimensions)};
    move_centres(points, Labels(points.count()), centre);
    Points line{1, std::vector<double>(points.count())};
    for (Index point = 0; point < std::ssize(line.values); ++point)
        line.values[point] = std::sqrt(squared_distance(points[point], centre[0]));
    return line;
}

/// Moving averages over a window of a random scale, which leaves room for all the groups.
Points smoothed(Points points, Index groups, Random &random) {
    const Index count = points.count();
    const double widest = static_cast<double>(count) / static_cast<double>(8 * groups);
    const auto reach = static_cast<Index>(log_uniform(1, std::max(widest, 2.0), random));
    std::vector<double> totals(count + 1);
    for (Index axis = 0; axis < points.dimensions; ++axis) {
        for (Index point = 0; point < count; ++point)
            totals[point + 1] = totals[point] + points[point][axis];
        for (Index point = 0; point < count; ++point) {
            const Index begin = std::max<Index>(point - reach, 0);
            const Index end = std::min(point + reach + 1, count);
            points.values[point * points.dimensions + axis] =
                (totals[end] - totals[begin]) / static_cast<double>(end - begin);
        }
    }
    return points;
}

Points shifted(Points points, Random &random) {
    auto &values = points.values;
    const auto middle = random.below(2) == 0 ? values.begin() + points.dimensions
                                             : values.end() - points.dimensions;
    std::rotate(values.begin(), middle, values.end());
    return points;
}

/// Ascending places at which to cut `count` things into groups: evenly, or at random.
std::vector<Index> cuts(Index count, Index groups, Random &random) {
    const bool is_even = random.below(3) == 0;
    std::vector<Index> places;
    for (Index group = 1; group < groups; ++group)
        places.push_back(is_even ? group * count / groups : random.below(count));
    std::ranges::sort(places);
    return places;
}

Labels bands(const Points &line, Index groups, Random &random) {
    std::vector<double> ranked = line.values;
    std::vector<double> edges;
    auto settled = ranked.begin();
    for (const Index place : cuts(line.count(), groups, random)) {
        std::nth_element(settled, ranked.begin() + place, ranked.end());
        settled = ranked.begin() + place;
        edges.push_back(*settled);
    }
    Labels labels;
    for (const double value : line.values)
        labels.push_back(std::ranges::upper_bound(edges, value) - edges.begin());
    return labels;
}

Labels stretches(Index count, Index groups, Random &random) {
    const Index pieces = groups << random.below(3);
    const auto places = cuts(count, pieces, random);
    Labels labels;
    for (Index piece = 0; piece < pieces; ++piece)
        labels.resize(piece + 1 < pieces ? places[piece] : count,
                      piece < groups ? piece : random.below(groups));
    return labels;
}

/// k-means, seeded by squared distance so that small, distant clusters get a centre.
Labels clusters(const Points &points, Index groups, Random &random) {
    const Index count = points.count();
    Labels labels(count);
    std::vector<double> nearest(count, infinity);
    Points centres{points.dimensions, {}};
    const auto attract = [&](Index group) {
        for (Index point = 0; point < count; ++point) {
            const double distance = squared_distance(points[point], centres[group]);
            labels[point] = distance < nearest[point] ? group : labels[point];
            nearest[point] = std::min(distance, nearest[point]);
        }
    };
    std::vector<double> totals(count);
    for (Index group = 0; group < groups; ++group) {
        const Index seed = totals.back() > 0 ? random.choose(totals) : random.below(count);
        std::ranges::copy(points[seed], std::back_inserter(centres.values));
        attract(group);
        std::partial_sum(nearest.begin(), nearest.end(), totals.begin());
    }
    for (Index round = random.below(k_means_rounds + 1); round > 0; --round) {
        move_centres(points, labels, centres);
        std::ranges::fill(nearest, infinity);
        for (Index group = 0; group < groups; ++group)
            attract(group);
    }
    return labels;
}

} // namespace

double log_uniform(double least, double most, Random &random) {
    return least * std::pow(most / least, random.uniform());
}

Points points_of(const Data &data, Index symbols, Random &random) {
    const Points codes = symbol_codes(symbols, random);
    Points points{symbols > 0 ? codes.dimensions : data.columns(), {}};
    const Data::Moments &moments = data.moments();
    std::vector<double> latest(points.dimensions);
    for (Index row = 0; row < data.rows(); ++row) {
        for (Index column = 0; column < data.columns(); ++column) {
            const double value = data.at(row, column);
            if (std::isnan(value))
                continue;
            if (symbols > 0)
                std::ranges::copy(codes[static_cast<Index>(value)], latest.begin());
            else if (moments.variances[column] > 0)
                latest[column] =
                    (value - moments.means[column]) / std::sqrt(moments.variances[column]);
        }
        points.values.insert(points.values.end(), latest.begin(), latest.end());
    }
    return points;
}

Points points_of(const Data &data, const Emission &emission, Random &random) {
    const auto values = emission.coordinates(data);
    if (values.empty())
        return points_of(data, emission.symbols(), random);
    const ArrayView view(values.data(), MARKOV_FLOAT64,
                         {data.rows(), std::ssize(values) / data.rows()}, "coordinates");
    return points_of(Data(view, {0, data.rows()}, std::nullopt, true), 0, random);
}

std::vector<Index> label(Points points, Index groups, Criterion criterion, Random &random) {
    if (points.values.empty())
        return {};
    switch (criterion) {
    case Criterion::level:
        return bands(projected(points, random), groups, random);
    case Criterion::clusters:
        return clusters(points, groups, random);
    case Criterion::spread:
        return bands(distances(std::move(points), random), groups, random);
    case Criterion::local_level:
        return clusters(smoothed(std::move(points), groups, random), groups, random);
    case Criterion::local_spread:
        return bands(smoothed(distances(std::move(points), random), groups, random), groups,
                     random);
    case Criterion::stretches:
        return stretches(points.count(), groups, random);
    default:
        return clusters(shifted(std::move(points), random), groups, random);
    }
}

} // namespace markov
