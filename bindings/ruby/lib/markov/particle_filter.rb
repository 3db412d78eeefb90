# frozen_string_literal: true

module Markov
  # What Markov.particle_filter gives.
  Filtered = Record.mirror(Native::MarkovParticleReport, :means, :covariances, :effective_sizes,
                           :particles, :log_weights, :report)

  # One run of markov_particle_filter.
  class ParticleFilter
    PARTICLES = 10_000

    def initialize(call, model, observations, executor)
      unless model in LinearGaussian | StochasticVolatility | ParticleModel
        raise InvalidArgumentError, "model is #{model.inspect}, but must be a LinearGaussian, " \
                                    'a StochasticVolatility or a ParticleModel'
      end

      @call = call
      @model = model
      @struct = call.struct(Native::MarkovParticleModel, **model.send(:fields, call))
      @rows = Nested.pack(observations, 'observations')
      @executor = executor
    end

    def run(engine, covariances: true, keep_particles: false, packed: false, **settings)
      given = options(**settings)
      arrays = outputs(covariances, keep_particles && share(given[:particles]))
      outcome, report = filter(engine || @executor&.engine || Engine.default, given, arrays)
      Record.read(Filtered, outcome, report: Record.report(report),
                                     **(packed ? arrays : arrays.transform_values(&:to_a)))
    end

    private

    # The C API reads a `resample_below` of 0 as its default, and a negative one as never.
    def options(particles: nil, seed: nil, resample_below: nil)
      @call.options(Native::MarkovParticleOptions, @model,
                    **Limits.fields(particles: particles || PARTICLES),
                    seed: Sampling.seed(seed), executor: @call.executor,
                    resample_below: (resample_below in 0) ? -1 : resample_below)
    end

    # This rank's particles. The library refuses a negative total.
    def share(total)
      rank, ranks = @executor ? [@executor.rank, @executor.ranks] : [0, 1]
      [((rank + 1) * total / ranks) - (rank * total / ranks), 0].max
    end

    def outputs(covariances, kept)
      steps = @rows.shape.fetch(0, 1)
      side = [@model.dimensions, 0].max
      shapes = { means: [steps, side], effective_sizes: [steps] }
      shapes[:covariances] = [steps, side, side] if Call.wanted?(covariances)
      shapes.update(particles: [kept, side], log_weights: [kept]) if kept
      shapes.transform_values { Packing.output(:float64, _1) }
    end

    def filter(engine, options, arrays)
      reports = [Native::MarkovParticleReport, Native::MarkovReport].map { @call.struct(_1) }
      into = @call.struct(Native::MarkovParticleOutputs,
                          **arrays.transform_values { @call.array(_1) })
      @call.run(:markov_particle_filter, @call.use(engine, Engine), @struct, @call.array(@rows),
                options, into, *reports)
      reports
    end
  end
  private_constant :ParticleFilter
end
