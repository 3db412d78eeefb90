# frozen_string_literal: true

module Markov
  # The paths that a Chain draws.
  module Simulation
    # One path of `length` states, or an Array of `paths` of them. Each draws its first state from
    # `start`, or takes it from `first_states`, which then also gives the number of paths.
    def simulate(length, paths: nil, start: nil, first_states: nil, seed: nil, packed: false,
                 &progress)
      start &&= @space.weights(start, 'start')
      first_states &&= @space.list(first_states, 'first_states')
      drawn = Packing.output(:int32, path_shape(paths || first_states&.shape&.first, length))
      draw(drawn, start, first_states, Sampling.seed(seed), progress)
      packed ? drawn : named_paths(drawn)
    end

    private

    def path_shape(paths, length)
      { **{ paths: }.compact, length: }.map do |name, extent|
        next extent unless Call.integer(extent, name).negative?

        raise InvalidArgumentError, "#{name} is #{extent}, but must not be negative"
      end
    end

    def draw(drawn, start, first_states, seed, progress)
      Call.open(progress) do |call|
        options = call.options(Native::MarkovSimulateOptions,
                               seed:, start: call.array(start),
                               first_states: call.array(first_states))
        call.run(:markov_simulate, call.use(self, Chain), options, call.array(drawn))
      end
    end

    def named_paths(drawn)
      drawn.shape.size == 1 ? @space.labels(drawn.to_a) : drawn.to_a.map { @space.labels(_1) }
    end
  end
  private_constant :Simulation
end
