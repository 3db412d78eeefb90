# frozen_string_literal: true

module Markov
  # What the built-in models of a particle filter share.
  module BuiltInModel
    attr_reader :parameters

    private

    # The fields of its markov_particle_model.
    def fields(call)
      { kind: call.string(kind), parameters: call.parameters(parameters),
        parameter_count: parameters.size }
    end
  end
  private_constant :BuiltInModel

  # States x[t] ~ N(transition x[t-1], transition_covariance), which are seen as
  # y[t] ~ N(observation x[t], observation_covariance). A number will do for a 1 x 1 matrix.
  class LinearGaussian
    include BuiltInModel

    def initialize(initial_mean:, initial_covariance:, transition:, transition_covariance:,
                   observation:, observation_covariance:)
      @parameters = { initial_mean:, initial_covariance:, transition:, transition_covariance:,
                      observation:, observation_covariance: }.freeze
    end

    def dimensions = Nested.pack(parameters[:initial_mean], 'initial_mean').shape.inject(1, :*)

    private

    def kind = :linear_gaussian
  end

  # Observations y[t] ~ N(0, exp(x[t])). The log-variance starts out stationary, and moves as
  # x[t] ~ N(mean + persistence (x[t-1] - mean), deviation**2).
  class StochasticVolatility
    include BuiltInModel

    def initialize(mean:, persistence:, deviation:)
      @parameters = { mean:, persistence:, deviation: }.freeze
    end

    def dimensions = 1

    private

    def kind = :stochastic_volatility
  end

  # Some of the particles at one step, of which `first` is the first's number among all. There is a
  # row for each in `particles` (nil in `initialise`), `normals` and `uniforms` (nil in `weigh`).
  ParticleBatch = Record.define(:step, :first, :count, :particles, :normals, :uniforms,
                                :observation)

  # A model of three callables, each of which takes a ParticleBatch. `initialise` and `propagate`
  # return a row for each particle, or for one dimension a number. `weigh` returns each particle's
  # log-density of the observation. `normals` and `uniforms` are a particle's draws in a step.
  class ParticleModel
    ROLES = %i[initialise propagate weigh].freeze
    CALLBACKS = ROLES.to_h do |role|
      function = FFI::Function.new(:int32, %i[pointer pointer]) do |_user_data, batch|
        Worker.current.subject.send(:answer, role, Native::MarkovParticleBatch.new(batch))
      end
      [role, function]
    end.freeze
    private_constant :ROLES, :CALLBACKS

    attr_reader :initialise, :propagate, :weigh, :dimensions, :normals, :uniforms

    def initialize(initialise:, propagate:, weigh:, dimensions: 1, normals: dimensions, uniforms: 0)
      @initialise = initialise
      @propagate = propagate
      @weigh = weigh
      @dimensions = dimensions
      @normals = normals
      @uniforms = uniforms
    end

    private

    # The callbacks find the model through their thread, so they need no user data.
    def fields(_call)
      idle = ROLES.find { !public_send(_1).respond_to?(:call) }
      raise InvalidArgumentError, "#{idle} must respond to #call" if idle

      { dimensions: Call.integer(dimensions, 'dimensions'), normals:, uniforms:, **CALLBACKS,
        user_data: FFI::Pointer::NULL }
    end

    # Only the worker's thread touches the library's memory, which a cancelled call takes away.
    def answer(role, native)
      batch = read(role, native)
      result = nil
      stop = Worker.current.relay { result = checked(role, batch, public_send(role).call(batch)) }
      native[role == :weigh ? :log_densities : :particles].put_bytes(0, result) if stop.zero?
      stop
    end

    def read(role, native)
      count = native[:count]
      widths = role == :weigh ? {} : { normals:, uniforms: }
      widths[:particles] = dimensions unless role == :initialise
      rows = widths.to_h { |name, n| [name, Packing.copy(native[name], :float64, [count, n]).to_a] }
      ParticleBatch.new(step: native[:step], first: native[:first], count:, **rows,
                        observation: native[:observation].get_array_of_double(0, native[:columns]))
    end

    # The bytes of what a callable returned.
    def checked(role, batch, returned)
      name = "the result of #{role} at step #{batch.step}"
      result = Nested.pack(returned, name)
      result = Nested.pack(result.to_a, name) if result.type != :float64 || result.strides
      wanted = [batch.count, role == :weigh ? 1 : dimensions]
      return result.bytes if [result.shape, [*result.shape, 1]].include?(wanted)

      raise InvalidArgumentError, "#{name} has shape #{result.shape}, but must have #{wanted}"
    end
  end
end
