# frozen_string_literal: true

module Markov
  BestPaths = Record.define(:paths, :log_probabilities, :scores, :impossible_steps, :report)
  SampledPaths = Record.define(:paths, :log_likelihood, :scores, :impossible_steps, :report)
  TransitionCounts = Record.define(:counts, :log_likelihood, :scores, :impossible_steps, :report)
  EmissionGradient = Record.define(:gradient, :log_likelihood, :scores, :impossible_steps, :report)

  # The calls that say more about the hidden path.
  class Inference
    def best_paths(count)
      paths = path_table(count)
      scores = Packing.output(:float64, [count, @input.sequences])
      shared = run(:markov_best_paths, @call.array(paths), @call.array(scores), settings: [count])
      found = scores.to_a.take_while { _1.any?(&:finite?) }
      BestPaths.new(**shared, paths: paths.to_a.first(found.size), log_probabilities: found)
    end

    def sample_paths(count, seed, packed)
      paths = path_table(count)
      shared = run(:markov_sample_paths, @call.array(paths), settings: [count, Sampling.seed(seed)])
      SampledPaths.new(**shared, log_likelihood: total, paths: packed ? paths : paths.to_a)
    end

    def transition_counts(shape)
      counts = Packing.output(:float64, shape)
      TransitionCounts.new(**run(:markov_transition_counts, @call.array(counts)),
                           log_likelihood: total, counts: counts.to_a)
    end

    def emission_gradient(packed)
      result = posterior(:markov_emission_gradient, packed).to_h
      EmissionGradient.new(gradient: result.delete(:probabilities), **result)
    end

    private

    def path_table(count)
      return Packing.output(:int32, [count, @input.rows]) if Call.integer(count, 'count').positive?

      raise InvalidArgumentError, "count is #{count}, but must be at least 1"
    end
  end

  # See model.rb.
  class Model
    # Each sequence's `count` most probable paths, or all if there are fewer. The first is that of
    # #viterbi. Later ties go by the last state, then the one before it.
    def best_paths(observations, count:, **input, &progress)
      infer(observations, input, progress) { _1.best_paths(count) }
    end

    # Draws `count` independent paths, given the observations.
    def sample_paths(observations, count: 1, seed: nil, packed: false, **input, &progress)
      infer(observations, input, progress) { _1.sample_paths(count, seed, packed) }
    end

    # How often each transition is expected to have been taken, over all sequences.
    def transition_counts(observations, **input, &progress)
      Keywords.exclude(input, :allow_impossible)
      infer(observations, input, progress) do |inference|
        inference.transition_counts(@description.shapes[:transitions])
      end
    end

    # The log-likelihood's derivative by each step's log-density in each state. It is 0 where a
    # state is impossible, and throughout an impossible sequence.
    def emission_gradient(observations, packed: false, **input, &progress)
      Keywords.exclude(input, :allow_impossible)
      infer(observations, { **input, allow_impossible: true }, progress) do |inference|
        inference.emission_gradient(packed)
      end
    end
  end
end
