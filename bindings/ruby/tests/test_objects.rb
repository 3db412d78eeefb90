# frozen_string_literal: true

require_relative 'helper'
require 'pathname'

class ObjectsTest < MarkovTest
  def test_the_nile_changes_once
    fit = Model.fit(NILE, states: 2)
    assert_predicate fit, :converged?
    assert_equal ([1] * (1899 - 1871)) + ([0] * (1971 - 1899)), fit.model.viterbi(NILE).path
  end

  def test_a_model_describes_itself
    model = levels(covariance: :diag, column_names: ['débit'])
    assert_equal [:gaussian, :diag, 2, 1, 7, ['débit'], nil],
                 %i[family covariance states columns free_parameters column_names symbol_names]
                   .map { model.public_send(_1) }
    assert_equal %i[initial transitions means covariances], model.parameters.keys
    assert_equal [[850], [1100]], model[:means]
    assert_refused('rates') { model[:rates] }
  end

  def test_with_leaves_the_original
    model = levels
    assert_equal [[1], [2]], model.with(means: [1, 2])[:means]
    assert_equal [[850], [1100]], model[:means]
  end

  def test_models_survive_files_json_and_marshal
    model = coins(symbol_names: %w[pile façe])
    saved = Dir.mktmpdir do |folder|
      path = Pathname(folder) / 'modèle.json'
      model.save(path)
      Model.load(path)
    end
    [saved, Model.from_json(model.to_json), Marshal.load(Marshal.dump(model))].each do |copy|
      assert_equal [model.parameters, %w[pile façe]], [copy.parameters, copy.symbol_names]
    end
    assert_equal 'categorical', JSON.parse(JSON.generate([model])).dig(0, 'family')
  end

  def test_data_stands_for_its_values
    data = Markov::Data.new(NILE, lengths: [40, 60])
    assert_equal [100, 1, 2], [data.rows, data.columns, data.sequences]
    assert_close levels.filter(NILE, lengths: [40, 60]).probabilities,
                 levels.filter(data).probabilities
    assert_raises(InvalidArgumentError) { levels.score(data, lengths: [100]) }
  end

  def test_priors_add_counts
    fit = Model.fit([0, 0, 1], states: 1, family: :categorical, priors: { probabilities: 2 })
    assert_close [4 / 7r, 3 / 7r], fit.model[:probabilities]
  end

  def test_samples_follow_the_seed
    assert_equal levels.sample(9, seed: 5), levels.sample(9, seed: 5)
    refute_equal levels.sample(9, seed: 5), levels.sample(9)
    assert_nil Model.new(:likelihood, transitions: LOPSIDED).sample(3).values
  end

  def test_the_default_seed_is_zero_and_a_negative_one_is_refused
    [[levels, :sample, 9], [levels, :sample_paths, [nil] * 200],
     [Chain.new(LOPSIDED), :simulate, 200],
     [Distribution.new(:exponential, rates: 1), :sample, 9]].each do |source, *call|
      assert_equal source.public_send(*call, seed: 0), source.public_send(*call)
      assert_refused('seed', '-1') { source.public_send(*call, seed: -1) }
    end
  end

  def test_reports_say_what_ran
    engine = Engine.new(device: :cpu).set(shape: :wide)
    report = levels(engine:).score(NILE).report
    assert_equal ['cpu', 'wide', :float64], [report.backend, report.shape, report.precision]
    assert_equal 0, engine.device_memory
    assert_refused('colour') { engine.set(colour: :red) }
  end

  def test_every_device_agrees_with_the_reference
    expected = levels(engine: Engine.new(device: :reference)).score(NILE).log_likelihood
    assert_equal 'cpu', Markov.devices.first.id
    Markov.devices.select(&:has_float64?).each do |device|
      score = levels(engine: Engine.new(device: device.id)).score(NILE)
      assert_equal device.id[/\w+/], score.report.backend
      assert_close expected, score.log_likelihood
    end
  end

  def test_signatures_list_every_method_and_member
    require 'rbs'
    loader = RBS::EnvironmentLoader.new.tap { _1.add(path: Pathname(__dir__) / '../sig') }
    builder = RBS::DefinitionBuilder.new(env: RBS::Environment.from_loader(loader)
                                                              .resolve_type_names)
    Markov.constants.map { Markov.const_get(_1) }.grep(Class).each do |type|
      declared = builder.build_instance(TypeName("::#{type}")).methods.keys
      assert_empty type.public_instance_methods(false).grep_v(/=\z/) - declared, type.name
    end
  end
end
