# Records where the calls in the working directory's code go, and writes that to $TRACE at exit.
#
#     TRACE=calls.json ruby -r path/to/trace.rb ...
#
# A row is the caller's file and line, the name called, and the places of the method that ran and of those that it
# overrides. For `new` they are the places of the class. A method from elsewhere has none.
require "json"

root = "#{Dir.pwd}/"
inside = Hash.new { |known, path| known[path] = path && (full = File.expand_path(path)).start_with?(root) && full.delete_prefix(root) }
seen = Hash.new { |files, file| files[file] = Hash.new { |lines, line| lines[line] = {} } }
openings = {}.compare_by_identity
class_of = Kernel.instance_method(:class)
name_of = Module.instance_method(:name)
method_of = Kernel.instance_method(:method)

places = lambda do |event|
  found = event.event == :call ? [[event.path, event.lineno]] : []
  if event.method_id == :new && Class === event.self
    name = name_of.bind_call(event.self)
    return [*found, name && Object.const_source_location(name), *openings[event.self]]
  end
  return found if found.empty?

  method = method_of.bind_call(event.self, event.callee_id)
  method = method.super_method until method.nil? || method.source_location == found.first
  found << method.source_location while method && (method = method.super_method)
  found
rescue NameError, TypeError
  found || []
end

trace = TracePoint.new(:call, :c_call) do |event|
  site = event.event == :call ? caller_locations(2, 1).first : event
  next unless site && (file = inside[site.path])

  receiver = Module === event.self ? event.self : class_of.bind_call(event.self)
  by_receiver = seen[file][site.lineno][event.callee_id] ||= {}.compare_by_identity
  (by_receiver[receiver] ||= {}.compare_by_identity)[event.defined_class] ||= places.call(event)
end

# Ruby loses the place of a constant that was set to be autoloaded.
TracePoint.new(:class) { |event| (openings[event.self] ||= []) << [event.path, event.lineno] }.enable

at_exit do
  trace.disable
  rows = seen.flat_map do |file, lines|
    lines.flat_map do |line, names|
      names.map do |name, by_receiver|
        ours = by_receiver.values.flat_map(&:values).flatten(1).compact.select { |path, _| inside[path] }
        [file, line, name, ours.map { |path, at| [inside[path], at] }.uniq]
      end
    end
  end
  File.write(ENV.fetch("TRACE"), JSON.generate(rows))
end
trace.enable
