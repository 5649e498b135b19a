from tests.cases import split_files
from tests.commands.trial import gaps, needs, ran, selected


def go_test(package, name, constraint=""):
    header = f"//go:build {constraint}\n\n" if constraint else ""
    return f"""{header}package {package}

import ("testing"; "example.com/top")

func Test{name}(t *testing.T) {{ top.Sum(); top.Mark("{name}") }}
func Test{name}Too(t *testing.T) {{ top.Mark("unrelated") }}
"""


PROJECT = split_files("""
--- go.work
go 1.21
use .
--- go.mod
module example.com/top
go 1.21
--- sum.go
package top

import "os"

func Sum() {}
func Mark(name string) {
    log, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
    log.WriteString(name + "\\n")
}
--- it's here/go.mod
module example.com/inner
go 1.21
require example.com/top v0.0.0
replace example.com/top => ../
""") | {
    "plain_test.go": go_test("top_test", "Plain"),
    "tagged_test.go": go_test("top_test", "Tagged", "integration && (db || windows) && !short"),
    "pure_test.go": go_test("top_test", "Pure", "!cgo"),
    "dialog_windows_test.go": go_test("top_test", "Dialog"),
    "draft_test.go": go_test("top_test", "Draft", "ignore"),
    "it's here/db/db_test.go": go_test("db", "Nested"),
}


@needs("go")
def test_tags_and_a_module_outside_the_workspace(tmp_path):
    marks = ran(tmp_path, PROJECT, "sum.go::Sum", GOPROXY="off", GOTOOLCHAIN="local")
    assert marks == ["Nested", "Plain", "Pure", "Tagged"]


def test_what_the_constraints_ask_for_and_what_they_rule_out():
    assert gaps(PROJECT, "sum.go::Sum").keys() == {"TestDialog", "TestDraft"}
    racy = PROJECT | {"race_test.go": go_test("top_test", "Racy", "race")}
    assert set(selected(racy, "sum.go::Sum")["commands"]) == {
        "go test . -run '^TestPlain$'",
        "go test -race . -run '^TestRacy$'",
        "go test -tags db,integration . -run '^TestTagged$'",
        "CGO_ENABLED=0 go test . -run '^TestPure$'",
        """GOWORK=off go test -C './it'"'"'s here' ./db -run '^TestNested$'""",
    }
