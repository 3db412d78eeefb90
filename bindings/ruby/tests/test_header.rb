# frozen_string_literal: true

require_relative 'helper'

# Sets every option of networks and normalisations.
module NetworkOptions
  include Markov

  ROWS = [[0, 1], [1, 0], [1, 1], [0, 2]].freeze

  def use_networks
    Network.new('recurrent:2,batch_norm', inputs: 2, loss: :cross_entropy, biases_0: [0, 1])
           .train(ROWS, [0, 1, 0, 1], optimiser: :momentum, learning_rate: 0.1, momentum: 0.5,
                                      epochs: 1, batch_size: 2, span: 2, keep_order: true,
                                      running_rate: 0.5, &:itself)
    vectors = %i[scale shift running_mean running_variance].to_h { [_1, [1, 1]] }
    Markov.batch_norm(ROWS, **vectors, epsilon: 0.1, channels_first: true, training: true,
                                       running_rate: 0.5)
    Markov.layer_norm_backward(ROWS, ROWS)
  end

  def use_hybrids
    model = Network.new('dense:2', inputs: 6)
                   .fit_hybrid(ROWS, labels: [0, 1, nil, 1], before: 1, after: 1, rounds: 1,
                                     transitions: MarkovTest::LOPSIDED, initial: [0.5, 0.5]).model
    Model.new(:network, layers: model.layers, **model.parameters)
  end
end

# Holds the binding to the C header.
class HeaderTest < MarkovTest
  include NetworkOptions

  STRUCTS = Native.constants.map { Native.const_get(_1) }.grep(Class).select { _1 < FFI::Struct }
  # A transport is for a C library, such as libmarkov_mpi, to fill in: it moves raw bytes.
  C_ONLY = [Native::MarkovTransport].freeze

  def test_layouts_match_the_c_compiler
    layouts = STRUCTS.to_h do |struct|
      name = struct.name.split('::').last.gsub(/\B(?=[A-Z])/, '_').downcase
      [name.to_sym, { size: struct.size, fields: struct.offsets.to_h }]
    end
    assert_equal JSON.load_file(ENV.fetch('MARKOV_LAYOUT'), symbolize_names: true), layouts
  end

  def test_every_function_is_called
    sources = Dir[File.expand_path('../lib/**/*.rb', __dir__)].grep_v(/generated\.rb\z/)
    used = sources.flat_map { File.read(_1).scan(/(?<=:|Native\.)markov_\w+/) }.map(&:to_sym)
    functions = Native.singleton_methods.grep(/\Amarkov_/)
    assert_includes functions, :markov_fit
    assert_empty functions - used
  end

  def test_every_status_has_an_exception
    statuses = Native.constants.grep(/\AMARKOV_ERROR_/).map { Native.const_get(_1) }
    assert_equal statuses.sort, Markov.const_get(:ERRORS).keys.sort
  end

  def test_every_field_is_read_or_written
    fields = (STRUCTS - C_ONLY).flat_map { [_1].product(_1.members - [:struct_size]) }
    assert_includes fields, [Native::MarkovFitOptions, :seed]
    assert_empty(fields - touched_fields { use_every_option } - touched_fields { use_conditions })
  end

  private

  def touched_fields
    touched = []
    STRUCTS.product(%i[[] []=]) do |struct, access|
      struct.define_method(access) do |name, *value|
        touched << [struct, name]
        super(name, *value)
      end
    end
    yield
    touched
  ensure
    STRUCTS.each { _1.remove_method(:[], :[]=) }
  end

  def use_conditions
    rows = [[1, 2], [3, 1], [2, 5], [4, 4], [0, 3]]
    Model.fit(rows, states: 1, family: :gaussian_mixture, components: 1)
    Model.fit(rows, states: 1, family: :multinomial).model.sample(1, trials: 2)
    Model.fit(rows, states: 1, family: :regression, lags: 1).model.sample(1, regressors: [2])
  end

  def use_chains
    chain = Chain.new(LOPSIDED, normalise: true, damping: 0.5, restart: :a, dangling: :stay,
                                state_names: %w[a b])
    chain.classify
    chain.reversibility
    chain.eigenvalues(tolerance: 1e-6, max_steps: 50)
    chain.simulate(2, start: :a)
    chain.simulate(2, first_states: [:a])
    Chain.estimate(%w[a b a], pseudo_count: 1, pseudo_counts: LOPSIDED, confidence: 0.9, lag: 1)
    Chain.estimate([0, 1, 0], sparse: true)
  end

  def use_executor
    executor = Executor.new
    Engine.new(executor:)
    executor.gather([executor.exchanges, executor.bytes_sent])
    Dir.mktmpdir do |folder|
      levels.fit(NILE, executor:, checkpoint: "#{folder}/fit", checkpoint_rounds: 2, resume: true)
    end
    Markov.particle_filter(StochasticVolatility.new(mean: 0, persistence: 0.5, deviation: 1), [1],
                           seed: 1, resample_below: 1, keep_particles: true, executor:)
    still = ParticleModel.new(initialise: :normals.to_proc, propagate: :particles.to_proc,
                              weigh: :particles.to_proc, uniforms: 1)
    Markov.particle_filter(still, [1, 2], particles: 3)
  end

  def use_every_option
    use_executor
    use_networks
    use_hybrids
    Markov.devices
    Markov::Distribution.new(:poisson, rates: 1).sample
    engine = Engine.new(device: :cpu, precision: :float32, threads: 1)
    matrix = Packed.new(LOPSIDED.transpose.flatten.pack('d*'), shape: [2, 2], strides: [8, 16])
    Chain.new(matrix, borrow: true, engine:).converge(tolerance: 1e-6, max_steps: 50, &:itself)
    use_chains
    Stream.new(levels, lag: 1).tap(&:steps).tap(&:log_likelihood).forecast(levels: [0.5])
    levels(covariance: :diag, normalise: true).sample(lengths: [2, 3])
    names = { column_names: ['toss'], symbol_names: %w[heads tails] }
    data = Markov::Data.new([0, 1, 9, 1], lengths: [1, 3], missing: 9,
                                          labels: [0, nil, nil, 1], allowed: [[1, 1]] * 4)
    coins(**names).score(data)
    coins.standard_errors([0, 1], fixed: :transitions, initial: :uniform)
    coins.fit(data, **names, symbols: 2, fixed: :initial, priors: { transitions: 1 })
    steered = Markov::Data.new([0, 1, 1], covariates: [0, 1, 0])
    Model.fit(steered, states: 1, transition_matrices: 2, covariate_names: ['phase'])
    levels(transitions: [LOPSIDED], covariate_names: ['phase']).sample(2, covariates: [0, 0])
    Model.fit(NILE, states: 2, family: :gaussian, covariance: :diag, initial: :uniform, seed: 1,
                    starts: 2, max_rounds: 3, tolerance: 0.1, variance_floor: 1)
  end
end
