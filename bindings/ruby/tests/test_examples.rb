# frozen_string_literal: true

require_relative 'helper'
require 'open3'

class ExamplesTest < MarkovTest
  def test_spirals_are_told_apart_by_the_saved_network
    Dir.mktmpdir do |folder|
      output, bar = example('spirals.rb', "#{folder}/spirals.json")
      assert_operator Integer(output[/(\d+) of 500 new points/, 1]), :>=, 475
      assert_match(%r{\A\r\[\.{30}\] 1/450 .*\r\[\#{30}\] 450/450 }, bar)
      middles = Array.new(3) { Complex.polar(0.5, 2 * Math::PI * (0.5 + (_1 / 3r))).rectangular }
      rows = Network.load("#{folder}/spirals.json").predict(middles).outputs
      assert_equal([0, 1, 2], rows.map { _1.index(_1.max) })
    end
  end

  def test_a_text_is_written_back
    output, = example('recite.rb')
    assert_equal 'A chain forgets where it began. ' \
                 'A network with a loop remembers where it has been.',
                 output.lines(chomp: true).last
  end

  private

  def example(name, *arguments)
    *streams, status = Open3.capture3(RbConfig.ruby, '-I', File.expand_path('../lib', __dir__),
                                      File.expand_path("../../../examples/#{name}", __dir__),
                                      *arguments)
    assert_predicate status, :success?, streams.last
    streams
  end
end
