# frozen_string_literal: true

require_relative 'helper'

# Runs the cases that all bindings share.
class FixturesTest < MarkovTest
  FIXTURES = JSON.load_file(File.expand_path('../../fixtures/cases.json', __dir__),
                            symbolize_names: true)
  SPECIAL = { 'nan' => Float::NAN, '-inf' => -Float::INFINITY }.freeze
  MEMBERS = { result: :distribution }.freeze
  RAISED = {
    'MARKOV_ERROR_INVALID_ARGUMENT' => InvalidArgumentError, 'MARKOV_ERROR_IO' => FileError,
    'MARKOV_ERROR_IMPOSSIBLE' => ImpossibleError, 'MARKOV_ERROR_DEVICE' => DeviceError,
    'MARKOV_ERROR_FORMAT' => FormatError, 'MARKOV_ERROR_UNSUPPORTED' => UnsupportedError
  }.freeze

  FIXTURES[:cases].each do |fixture|
    define_method("test_#{fixture[:name]}") { check(**numbers(fixture).except(:name)) }
  end

  private

  def numbers(value)
    case value
    when Hash then value.transform_values { numbers(_1) }.transform_keys(missing_code: :missing)
    when Array then value.map { numbers(_1) }
    else SPECIAL.fetch(value, value)
    end
  end

  def check(call:, expect: nil, error: nil, cancel: false, **inputs)
    return check_error(call, inputs, **error) if error
    return check_cancel(call, inputs) if cancel

    result = send("call_#{call}", **inputs)
    expect.each { |key, value| compare(key, value, result) }
  end

  def check_error(call, inputs, status:, fragments:)
    raised = assert_raises(RAISED.fetch(status)) { send("call_#{call}", **inputs) }
    fragments.each { assert_includes raised.message, _1 }
  end

  def check_cancel(call, inputs)
    stop = RuntimeError.new('enough')
    assert_same stop, assert_raises(RuntimeError) { send("call_#{call}", **inputs) { raise stop } }
  end

  def compare(key, expected, result)
    return expected.each { |name, value| compare(name, value, result.model) } if key == :parameters

    actual = result[MEMBERS.fetch(key, key)]
    case expected
    when Array, Numeric then assert_close expected, actual, FIXTURES[:tolerance], key.to_s
    when String then assert_equal expected.to_sym, actual
    else assert_equal expected, actual
    end
  end

  def make_chain(transitions:, **options) = Chain.new(transitions, **options)
  def make_model(family:, parameters:) = Model.new(family, **parameters)

  def call_step(chain:, start:, steps:, &block) = make_chain(**chain).step(start, steps, &block)

  def call_converge(chain:, start: nil, options: {}, &block)
    make_chain(**chain).converge(start, **options, &block)
  end

  def call_absorption(chain:) = make_chain(**chain).absorption

  def call_hitting(chain:, options:)
    make_chain(**chain).hitting(options[:targets], **options.except(:targets))
  end

  %i[score filter smooth viterbi].each do |call|
    define_method("call_#{call}") do |model:, observations:, options: {}, &block|
      make_model(**model).public_send(call, observations[:values],
                                      **observations.except(:values), **options, &block)
    end
  end

  def call_sample(model:, options:, &block)
    make_model(**model).sample(options[:rows], **options.except(:rows), &block)
  end

  def call_fit(observations:, model: nil, options: {}, &block)
    start = model ? make_model(**model) : Model
    start.fit(observations[:values], **observations.except(:values), **options, &block)
  end

  def call_engine(options:) = Engine.new(**options)
  def call_load(path:) = Model.load(path)
  def call_from_json(json:) = Model.from_json(json)
end
