# frozen_string_literal: true

require_relative 'helper'
require 'open3'
require 'rbs'

# The public constants, methods, parameters and defaults are those of surface.txt.
class SurfaceTest < MarkovTest
  MODULES = [Markov, *Markov.constants.map { Markov.const_get(_1) }.grep(Module)].freeze

  def test_the_surface_is_as_recorded
    constants = MODULES.flat_map { |type| type.constants(false).map { "#{type}::#{_1}" } }
    parents = MODULES.grep(Class).map { "#{_1} < #{_1.superclass}" }
    entries = constants + parents + MODULES.flat_map { method_entries(_1) }
    output, status = Open3.capture2e(File.expand_path('../../tests/check-surface', __dir__), 'ruby',
                                     stdin_data: entries.join("\n").gsub('Markov::', ''))
    assert_predicate status, :success?, output
  end

  private

  # The signatures name the keywords that a method passes on in a Hash.
  def signatures
    @signatures ||= begin
      loader = RBS::EnvironmentLoader.new
      loader.add(path: Pathname(File.expand_path('../sig', __dir__)))
      RBS::DefinitionBuilder.new(env: RBS::Environment.from_loader(loader).resolve_type_names)
    end
  end

  def method_entries(type)
    *path, name = type.name.split('::').map(&:to_sym)
    name = RBS::TypeName.new(namespace: RBS::Namespace.new(path:, absolute: true), name:)
    singleton = signatures.build_singleton(name).methods
    instance = signatures.build_instance(name).methods
    own(type.singleton_class).flat_map { call_entries("#{type}.#{_1.name}", _1, singleton) } +
      own(type).flat_map { call_entries("#{type}##{_1.name}", _1, instance) } +
      readers(type).map { "#{type}##{_1}" }
  end

  def readers(type)
    type < Struct ? type.members + (type.members.map { :"#{_1}?" } & type.instance_methods) : []
  end

  # The methods that are written in the gem. A Struct's constructor is for the gem alone.
  def own(type)
    names = type.public_instance_methods
    names << :initialize if type.is_a?(Class) && !type.ancestors.include?(Struct)
    names.map { type.instance_method(_1) }.select { source(_1) }
  end

  def source(method)
    file, line = method.source_location
    File.readlines(file).drop(line - 1).join if file&.start_with?(File.expand_path('../lib',
                                                                                   __dir__))
  end

  # A call with its required parameters, then each other one, which may come without harm.
  def call_entries(name, method, declared)
    signature = declared[method.name] or flunk "#{name} has no signature"
    required = method.parameters.filter_map { |kind, key| { req: '_', keyreq: "#{key}:" }[kind] }
    keywords = signature.method_types.flat_map { _1.type.optional_keywords.keys }
    ["#{name}(#{required.join(', ')})", *keywords.map { "#{name}(#{_1}:)" }] +
      optional(method).map { "#{name}(#{_1})" }
  end

  def optional(method)
    method.parameters.each_with_index.filter_map do |(kind, key), place|
      default = source(method)[/[(\s]#{Regexp.escape(key.to_s)}(?::| =) (\[.*?\][\w.]*|[^,)]+)/, 1]
      { opt: "#{'_, ' * place}#{key} = #{default}", key: "#{key}: #{default}", block: '&' }[kind]
    end
  end
end
