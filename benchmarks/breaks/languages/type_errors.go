// Prints every type error of the module in the current folder, its tests included. It runs the type checker of
// `go vet`, but goes on after an error, and into the packages that import a broken one.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A listed package is what `go list` says of it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Standard        bool
}

var checked = map[string]*types.Package{"unsafe": types.Unsafe}

func (importer listed) Import(path string) (*types.Package, error) {
	if variant, ok := importer.ImportMap[path]; ok {
		path = variant
	}
	if found, ok := checked[path]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("%s is not installed", path)
}

func check(positions *token.FileSet, pkg listed) *types.Package {
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: pkg, IgnoreFuncBodies: pkg.Standard, Error: func(err error) {
		if !pkg.Standard {
			fmt.Println(err)
		}
	}}
	path, _, _ := strings.Cut(pkg.ImportPath, " ")
	result, _ := config.Check(path, positions, files, nil)
	return result
}

func main() {
	list := exec.Command("go", "list", "-e", "-json", "-deps", "-test", "./...")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	output, err := list.Output()
	if err != nil {
		log.Fatal(err)
	}
	positions := token.NewFileSet()
	// A package is listed after those that it imports.
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var pkg listed
		if err := packages.Decode(&pkg); err != nil {
			log.Fatal(err)
		}
		if pkg.ImportPath != "unsafe" && !strings.HasSuffix(pkg.ImportPath, ".test") {
			checked[pkg.ImportPath] = check(positions, pkg)
		}
	}
}
