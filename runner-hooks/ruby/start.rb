# Ruby requires this at its start, through RUBYOPT. It waits for a runner to define its classes, and then patches them.
module Ralphproof
  # The last class that each hook in runners/ needs.
  HOOKS = { "RSpec::Core::Runner" => "rspec", "Minitest::CompositeReporter" => "minitest" }.freeze
  NAME_OF = Module.instance_method(:name)

  if ENV["RALPHPROOF_INSIDE"].to_s.empty?
    TracePoint.new(:end) do |point|
      hook = HOOKS[NAME_OF.bind(point.self).call]
      begin
        require_relative "runners/#{hook}" if hook
      rescue StandardError, ScriptError
        # The tests still run, and their list is unknown.
      end
    end.enable

    # Minitest runs nothing once a test file has raised, and it may not even be loaded by then.
    if File.basename($PROGRAM_NAME) =~ /\A(?:rake_test_loader|test_.*|.*_test)\.rb\z|\A-e\z/
      at_exit do
        error = $!.is_a?(SystemExit) ? $!.cause : $!
        if error && ($PROGRAM_NAME != "-e" || defined?(::Minitest))
          require_relative "recording"
          Record.new("minitest").test { { titles: [], outcome: "failed", message: error.message } } unless Record.has_run
        end
      end
    end
  end
end
