// A language server that only says where a call goes, by asking Roslyn.
// Each project is compiled with those that it references and the SDK's frameworks, but without its NuGet packages.

using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

var input = new BufferedStream(Console.OpenStandardInput());
var output = Console.OpenStandardOutput();
var packs = Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), "../../../packs");
var frameworks = new[] { "Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref" }
    .Select(pack => Path.Combine(Directory.GetDirectories(Path.Combine(packs, pack)).Max(), "ref"))
    .SelectMany(folder => Directory.GetFiles(folder, "*.dll", SearchOption.AllDirectories))
    .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path))
    .ToList();
var compilations = new Dictionary<string, Compilation>();
var models = new Dictionary<string, SemanticModel>();

while (Receive() is { } message)
{
    if (message["id"] is not { } id) continue;
    var result = (string)message["method"] == "initialize" ? new { capabilities = new { } } : Definition(message["params"]);
    var body = JsonSerializer.SerializeToUtf8Bytes(new { jsonrpc = "2.0", id, result });
    output.Write(Encoding.ASCII.GetBytes($"Content-Length: {body.Length}\r\n\r\n"));
    output.Write(body);
    output.Flush();
}

JsonNode Receive()
{
    var header = new StringBuilder();
    while (!header.ToString().EndsWith("\r\n\r\n"))
    {
        var next = input.ReadByte();
        if (next < 0) return null;
        header.Append((char)next);
    }
    var body = new byte[int.Parse(header.ToString().Split("Content-Length:")[1].Split('\r')[0])];
    input.ReadExactly(body);
    return JsonNode.Parse(body);
}

object Definition(JsonNode request)
{
    if (ModelOf(new Uri((string)request["textDocument"]["uri"]).LocalPath) is not { } model) return null;
    var point = new LinePosition((int)request["position"]["line"], (int)request["position"]["character"]);
    var offset = model.SyntaxTree.GetText().Lines.GetPosition(point);
    var token = model.SyntaxTree.GetRoot().FindToken(offset);
    if (token.SpanStart != offset) return null; // It lies in an arm of an #if that is not compiled.
    var call = token.Parent.FirstAncestorOrSelf<SyntaxNode>(
        node => node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax);
    if (call is null || model.GetSymbolInfo(call).Symbol is not IMethodSymbol method) return null;
    ISymbol called = method.IsImplicitlyDeclared ? method.ContainingType : method;
    if (method.MethodKind == MethodKind.DelegateInvoke || !called.Locations[0].IsInSource)
        return new[] { Location("/library", default) };
    return called.Locations.Select(at => Location(at.SourceTree.FilePath, at.GetLineSpan().StartLinePosition));
}

object Location(string path, LinePosition at)
{
    var start = new { line = at.Line, character = at.Character };
    return new { uri = new Uri(path).AbsoluteUri, range = new { start, end = start } };
}

SemanticModel ModelOf(string path)
{
    if (!models.ContainsKey(path) && ProjectOf(path) is { } project)
    {
        var compilation = Compile(project);
        var tree = compilation.SyntaxTrees.FirstOrDefault(tree => tree.FilePath == path);
        models[path] = tree is null ? null : compilation.GetSemanticModel(tree);
    }
    return models.GetValueOrDefault(path);
}

string ProjectOf(string path) => Above(path).SelectMany(folder => Directory.GetFiles(folder, "*.csproj")).FirstOrDefault();

IEnumerable<string> Above(string path)
{
    while ((path = Path.GetDirectoryName(path)) is not null) yield return path;
}

IEnumerable<XElement> Items(string project, string name) => Above(project)
    .Select(folder => Path.Combine(folder, "Directory.Build.props")).Append(project).Where(File.Exists)
    .SelectMany(file => XDocument.Load(file).Descendants()).Where(element => element.Name.LocalName == name);

IEnumerable<string> Referenced(string project) => Items(project, "ProjectReference")
    .Select(item => ((string)item.Attribute("Include") ?? "").Replace('\\', '/'))
    .Select(path => Path.GetFullPath(path, Path.GetDirectoryName(project))).Where(File.Exists)
    .SelectMany(other => Referenced(other).Append(other)).Distinct();

Compilation Compile(string project)
{
    if (compilations.TryGetValue(project, out var known)) return known;
    var defined = Items(project, "DefineConstants").SelectMany(item => item.Value.Split(';'))
        .Concat(Enumerable.Range(5, 6).Select(version => $"NET{version}_0_OR_GREATER")).Append("NET")
        .Select(name => name.Trim()).Where(SyntaxFacts.IsValidIdentifier);
    var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: defined);
    var trees = Directory.GetFiles(Path.GetDirectoryName(project), "*.cs", SearchOption.AllDirectories)
        .Where(path => Path.GetDirectoryName(ProjectOf(path)) == Path.GetDirectoryName(project))
        .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path))
        .Append(CSharpSyntaxTree.ParseText(Generated(project), options, "/generated"));
    var references = Referenced(project).Select(other => Compile(other).ToMetadataReference());
    return compilations[project] = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(project), trees, frameworks.Concat(references),
        new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
}

// What MSBuild would write: the global usings, and the assembly's friends.
string Generated(string project)
{
    var usings = Items(project, "Using").Select(item => (string)item.Attribute("Include")).ToList();
    if (Items(project, "ImplicitUsings").Any(item => item.Value is "enable" or "true"))
    {
        usings.AddRange("System System.Collections.Generic System.IO System.Linq System.Net.Http".Split());
        usings.AddRange("System.Threading System.Threading.Tasks".Split());
        if (File.ReadAllText(project).Contains("Microsoft.NET.Sdk.Web"))
        {
            usings.AddRange("Builder Hosting Http Routing".Split().Select(name => $"Microsoft.AspNetCore.{name}"));
            usings.AddRange("Configuration DependencyInjection Hosting Logging".Split().Select(name => $"Microsoft.Extensions.{name}"));
        }
    }
    var friends = Items(project, "InternalsVisibleTo").Select(item => (string)item.Attribute("Include"));
    return string.Concat(usings.Select(name => $"global using {name};").Concat(
        friends.Select(name => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{name}\")]")));
}
