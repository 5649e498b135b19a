"""What the resolution cases cannot say about C#."""

import pytest

from graphd.languages import reader_for
from graphd.queries.dead_code import dead_code
from tests.cases import split_files
from tests.commands.trial import gaps, selected
from tests.graphs import ask, export, facts_of, graph_of, impact, tier

APP = '<Project Sdk="Microsoft.NET.Sdk.Web" />'
LIBRARY = '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><PackageId>Shop</PackageId></PropertyGroup></Project>'


def dead(files):
    return [symbol["id"].partition("::")[2] for symbol in ask(graph_of(files), dead_code, None, 100, [])["dead_code"]]


def test_ids_leave_out_the_namespace():
    text = """namespace Shop.Front;
    public record Cart(int Size) {
        public string Name { get; set; }
        public int Double => Size * 2;
        public Cart() : this(1) { void Check() {} }
        enum State { Open }
        delegate void Done();
    }"""
    symbols = export(graph_of({"Cart.cs": text}))["symbols"]
    assert {symbol["id"].partition("::")[2]: symbol["kind"] for symbol in symbols} == {
        "": "file",
        "Cart": "class",
        "Cart.Size": "field",
        "Cart.Name": "field",
        "Cart.Double": "method",
        "Cart.Cart": "method",
        "Cart.Cart.Check": "function",
        "Cart.State": "class",
        "Cart.State.Open": "field",
        "Cart.Done": "type",
    }


def test_what_a_framework_or_the_compiler_may_reach_is_not_dead():
    files = split_files("""
--- Program.cs
services.AddScoped<IClock, Clock>().AddShop();
--- Shop.cs
interface IClock {}
class Clock : IClock { int _unread; void Unused() {} public string Zone { get; set; } }
static class Setup { public static void AddShop(this IServiceCollection services) {} }
class Handler : IRequestHandler<Ping> { public void Run(Ping ping) {} }
class Jobs { [Function("tick")] void Tick() {} }
class Model { public void Shown() {} }
class Context : ServerCallContext { protected override string PeerCore { get; } }
static class Badge { public static string GetText(BindableObject view) => null; }
class Forgotten { }
--- Rules.cs
class Rules { [Fact] public void All() => typeof(Rules).GetMethods(); void Rule1() {} }
--- Page.cshtml
@model Model
@Model.Shown()
""")
    assert dead({**files, "App.csproj": APP}) == ["Clock._unread", "Clock.Unused", "Forgotten"]


@pytest.mark.parametrize(
    ("member", "text"),
    [
        ("Money.CompareTo", "class Money : IComparable<Money> { public int CompareTo(Money other) => 0; }"),
        ("Bag.CopyTo", "class Bag : IList<int> { public void CopyTo(int[] all, int at) {} }"),
        ("Maybe.SelectMany", "static class Maybe { public static int SelectMany(this int one) => one; }"),
        ("Row.Row", "class Row { private Row(int id) {} } class Db { DbSet<Row> Rows; }"),
        ("Cents.operator implicit", "struct Cents { public static implicit operator int(Cents own) => 1; }"),
    ],
)
def test_what_runs_without_being_named_has_a_risk(member, text):
    assert impact(graph_of({"App.csproj": APP, "A.cs": text}), f"A.cs::{member}")["risk"] != "NONE"


@pytest.mark.parametrize(
    "code",
    [
        "List<" * 4000 + "int" + ">" * 4000 + " a;",
        "a" + "?.b()" * 4000 + ";",
        "var a = 1;" + "var a = new[] { a };" * 4000,
    ],
    ids=["types", "calls", "locals"],
)
def test_deep_code_gives_small_facts(code):
    facts = facts_of("A.cs", f"class A {{ void Go() {{ {code} }} }}")
    assert len(facts.uses) + len(facts.details) < 100 * len(code)


def test_a_package_publishes_what_is_public():
    files = {"Shop.csproj": LIBRARY, "Cart.cs": "public class Cart { public void A() {} internal void B() {} }"}
    assert dead(files) == ["Cart.B"]


def test_a_constructor_is_used_by_whoever_hands_its_class_to_a_container():
    files = {"Program.cs": "services.AddScoped<Clock>();", "Clock.cs": "class Clock { public Clock(int zone) {} }"}
    assert list(tier(impact(graph_of(files), "Clock.cs::Clock.Clock"))) == ["Program.cs"]


def test_a_request_reaches_its_controllers_constructor():
    files = {
        "A.cs": """public class ItemsController : Controller {
            public ItemsController() {}
            [HttpGet("/a")] public void A() {}
        }""",
        "T.cs": 'class T { [Fact] void Gets(HttpClient client) => client.GetAsync("/a"); }',
    }
    answer = impact(graph_of(files), "A.cs::ItemsController.ItemsController")
    assert list(tier(answer, 2)) == ["T.cs::T.Gets"]
    assert {"id": "A.cs::ItemsController.A", "how": "a route: GET /a"} in answer["exposed"]


def test_an_interfaces_property_concerns_its_implementations_and_their_readers():
    files = {
        "I.cs": "interface ISized { int Size { get; } }",
        "Box.cs": "class Box : ISized { public int Size { get; } }",
        "Use.cs": "class Use { int Of(ISized any) => any.Size; }",
    }
    graph = graph_of(files)
    assert set(tier(impact(graph, "I.cs::ISized.Size"))) == {"Box.cs::Box", "Use.cs::Use.Of"}
    assert "Use.cs::Use.Of" in tier(impact(graph, "Box.cs::Box.Size"))


def test_an_arm_that_does_not_parse_beside_the_first_is_a_mention():
    text = "class Job {\n#if A\n  void Run(int a) {\n#else\n  void Run() { Slow();\n#endif\n  }\n}\n"
    answer = impact(graph_of({"Job.cs": text, "B.cs": "class B { static void Slow() {} }"}), "B.cs::B.Slow")
    assert [site["file_path"] for found in answer["mentions"] for site in found["sites"]] == ["Job.cs"]


def test_a_long_chain_of_lambdas_stays_small_and_typed():
    chain = ".Where(item => item.Next != item)" * 30
    text = f"class Item {{ Item Next; void Sell() {{}} void All(List<Item> all) => all{chain}.First().Sell(); }}"
    facts = facts_of("Item.cs", text)
    assert len(facts.uses) + len(facts.details) < 100_000
    assert list(tier(impact(graph_of({"Item.cs": text}), "Item.cs::Item.Sell"))) == ["Item.cs::Item.All"]


def test_a_bad_project_file_says_why():
    assert "not well-formed XML" in reader_for("App.csproj").extract(b"<Project>").problem


def test_a_package_is_used_through_a_files_usings_and_its_projects():
    reference = '<ItemGroup><PackageReference Include="Newtonsoft.Json" Version="13.0.1" /></ItemGroup>'
    files = {
        "App.csproj": f"<Project>{reference}</Project>",
        "Usings.cs": "global using Newtonsoft.Json.Linq;",
        "Read.cs": "class Read { object Go() => JObject.Parse(null); int Own() => 1; }",
    }
    assert "Read.cs::Read.Go" in (found := tier(impact(graph_of(files), "package:Newtonsoft.Json")))
    assert "Read.cs::Read.Own" not in found


SUM = {"src/Sum.cs": "public static class Sum { public static void Add() {} }"}
XUNIT = """namespace Shop.Tests;
public abstract class Shared { [Fact] public void Inherited() => Sum.Add(); }
public class SumTests : Shared {
    [Theory, InlineData(1)] public void Each(int n) => Sum.Add();
    [Fact] public void Unrelated() {}
    public class Inner { [Xunit.FactAttribute] public void Deep() => Sum.Add(); }
}"""


def commands(text, project="<Project />", **others):
    files = {**SUM, "tests/Shop.Tests.csproj": project, "tests/SumTests.cs": text, **others}
    return selected(files, "src/Sum.cs::Sum.Add")["commands"]


def test_one_filter_names_a_projects_tests():
    [command] = commands(XUNIT)
    start, _, listed = command.partition(" --filter ")
    assert start == "dotnet test tests/Shop.Tests.csproj"
    names = ("SumTests.Inherited", "SumTests.Each", "SumTests+Inner.Deep")
    assert set(listed.strip("'").split("|")) == {f"FullyQualifiedName=Shop.Tests.{name}" for name in names}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "[TestInitialize] public void Start() => Sum.Add(); [TestMethod] public void A() {}",
            "FullyQualifiedName=T.A",
        ),
        ("public T() => Sum.Add(); [Fact] public void A() {}", "FullyQualifiedName=T.A"),
        ("[TestCase(1)] public void A(int n) => Sum.Add();", "'(FullyQualifiedName~T&FullyQualifiedName~.A)'"),
    ],
)
def test_set_up_code_and_cases_select_their_tests(body, expected):
    assert commands(f"public class T {{ {body} }}") == [f"dotnet test tests/Shop.Tests.csproj --filter {expected}"]


@pytest.mark.parametrize("member", ["public Base() => Sum.Add();", "public Task InitializeAsync() => Sum.Add();"])
def test_what_a_base_class_sets_up_selects_its_heirs_tests(member):
    base = {"tests/Base.cs": f"public abstract class Base : IAsyncLifetime {{ {member} }}"}
    assert commands("public class T : Base { [Fact] public void A() {} }", **base)[0].endswith("=T.A")


def test_the_testing_platform_takes_other_options():
    project = '<Project><ItemGroup><PackageReference Include="xunit.v3" /></ItemGroup></Project>'
    settings = {"global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}'}
    assert commands("class T { [Fact] public void A() => Sum.Add(); }", project=project, **settings) == [
        "dotnet test --project tests/Shop.Tests.csproj --filter-method T.A"
    ]


def test_a_test_outside_any_project_has_no_command():
    files = {**SUM, "T.cs": "class T { [Fact] public void A() => Sum.Add(); }"}
    assert "no .csproj" in gaps(files, "src/Sum.cs::Sum.Add")["T.A"]
