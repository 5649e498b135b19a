from tests.cases import split_files
from tests.commands.trial import needs, ran, selected

LIBRARY = split_files("""
--- it's here/lib/till.rb
module Till
  def self.sum = 1
end
def mark(name) = File.write(ENV["RAN"], "#{name}\\n", mode: "a")
""")
SUM = "it's here/lib/till.rb::Till.sum"

MINITEST = split_files("""
--- it's here/test/till_test.rb
require "minitest/autorun"
require "till"
class TillTest < Minitest::Test
  def test_sum = Till.sum && mark("method")
  def test_rest = mark("unrelated")
end
describe "a till" do
  it("adds (1 + 1)?") { Till.sum && mark("block") }
  it("rests") { mark("unrelated") }
end
""")

RSPEC = split_files("""
--- it's here/spec/spec_helper.rb
require "till"
RSpec.shared_examples("summing") { it("sums") { Till.sum && mark("shared") } }
--- it's here/spec/till_spec.rb
require "spec_helper"
RSpec.describe "a shop" do
  it("doesn't round") { Till.sum && mark("titled") }
  it("rests") { mark("unrelated") }
  context "when open" do
    it { Till.sum && mark("untitled") }
  end
  context("when shut") { it_behaves_like "summing" }
end
""")


@needs("ruby")
def test_minitest_runs_methods_and_blocks(tmp_path):
    assert ran(tmp_path, LIBRARY | MINITEST, SUM) == ["block", "method"]


@needs("rspec")
def test_rspec_runs_an_example_with_no_title_by_its_group(tmp_path):
    assert ran(tmp_path, LIBRARY | RSPEC, SUM) == ["shared", "titled", "untitled"]


def test_rails_and_bundler_run_what_they_manage():
    files = split_files("""
--- Gemfile.lock
--- config/application.rb
--- test/till_test.rb
class TillTest < ActiveSupport::TestCase
  test("adds up") { Till.new.sum }
end
--- app/models/till.rb
class Till
  def sum = 1
end
--- spec/till_spec.rb
describe(Till) { it("adds") { subject.sum } }
""")
    assert set(selected(files, "app/models/till.rb::Till.sum")["commands"]) == {
        r"bin/rails test test/till_test.rb -n '/adds[\s_]+up[ _]*$/'",
        "bundle exec rspec spec/till_spec.rb -e adds",
    }


def test_a_helper_file_serves_every_test_below_it():
    commands = selected(LIBRARY | RSPEC, "it's here/spec/spec_helper.rb")["commands"]
    assert len(commands) == 1
    assert "rests" in commands[0]
