// Builds a test program for each folder of the teacher's tests. What does not fit the student's code is cut out of
// the tests, so that it costs only those that get to it.

package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// A compiler tells of some errors only once others are gone.
const mostMends = 8

const gapWords = "gabarito: stopped at a gap: "

var (
	compileError = regexp.MustCompile(`(?m)^(?:\./)?(\S+_test\.go):(\d+):(\d+): (.*)`)
	unusedImport = regexp.MustCompile(`imported (?:as \w+ )?and not used`)
	moduleName   = regexp.MustCompile(`(?m)^\s*module[ \t]+"?([^\s"]+)`)
)

// A file, and the changes that it is to get. No line moves.
type source struct {
	path, text string
	tree       *ast.File
	places     *token.File
	changes    map[token.Pos]change
}

type change struct {
	end  token.Pos
	text string
}

// Those that do not parse are left for the compiler to complain of.
func readSources(folder string) (sources []*source) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path, set := filepath.Join(folder, entry.Name()), token.NewFileSet()
		if !strings.HasSuffix(path, ".go") {
			continue
		}
		text, _ := os.ReadFile(path)
		if tree, err := parser.ParseFile(set, path, text, 0); err == nil {
			sources = append(sources, &source{path, string(text), tree, set.File(tree.Pos()), map[token.Pos]change{}})
		}
	}
	return sources
}

func (file *source) isTest() bool { return strings.HasSuffix(file.path, "_test.go") }

func (file *source) replace(node ast.Node, text string) {
	old := file.text[file.places.Offset(node.Pos()):file.places.Offset(node.End())]
	file.changes[node.Pos()] = change{node.End(), strings.Replace(text, "\n", strings.Repeat("\n", strings.Count(old, "\n")), 1)}
}

func (file *source) save() {
	var starts []int
	for start := range file.changes {
		starts = append(starts, int(start))
	}
	sort.Ints(starts)
	text, copied := "", 0
	for _, start := range starts {
		own := file.changes[token.Pos(start)]
		if offset := file.places.Offset(token.Pos(start)); offset >= copied {
			text, copied = text+file.text[copied:offset]+own.text, file.places.Offset(own.end)
		}
	}
	check(os.WriteFile(file.path, []byte(text+file.text[copied:]), 0o644))
}

// Puts the student's files in the tests' package, and renames what the tests define under a name of the student's.
func sharePackage(folder string) (name string) {
	sources, own, clashing := readSources(folder), map[string]bool{}, map[string]bool{}
	for _, file := range sources {
		if file.isTest() {
			name = strings.TrimSuffix(file.tree.Name.Name, "_test")
			continue
		}
		for defined := range file.tree.Scope.Objects {
			own[defined] = true
		}
	}
	for _, file := range sources {
		for defined := range file.tree.Scope.Objects {
			if file.isTest() && file.tree.Name.Name == name && own[defined] && !strings.HasPrefix(defined, "Test") {
				clashing[defined] = true
			}
		}
	}
	for _, file := range sources {
		if file.isTest() {
			file.rename(clashing)
		} else if name != "" {
			file.replace(file.tree.Name, name)
		}
		file.save()
	}
	return name
}

func (file *source) rename(names map[string]bool) {
	uses := append([]*ast.Ident{}, file.tree.Unresolved...)
	ast.Inspect(file.tree, func(node ast.Node) bool {
		if word, isWord := node.(*ast.Ident); isWord && word.Obj != nil && word.Obj == file.tree.Scope.Lookup(word.Name) {
			uses = append(uses, word)
		}
		return true
	})
	for _, word := range uses {
		if names[word.Name] {
			file.replace(word, word.Name+"OfTests")
		}
	}
}

// Makes the innermost function around an error only stop the run. False if the error is in none.
func (file *source) mend(line, column int, message string) bool {
	place := file.places.LineStart(line) + token.Pos(column-1)
	for _, imported := range file.tree.Imports {
		if imported.Pos() <= place && place < imported.End() && unusedImport.MatchString(message) {
			file.replace(imported, "_ "+imported.Path.Value)
			return true
		}
	}
	var body *ast.BlockStmt
	ast.Inspect(file.tree, func(node ast.Node) bool {
		var own *ast.BlockStmt
		switch function := node.(type) {
		case *ast.FuncDecl:
			own = function.Body
		case *ast.FuncLit:
			own = function.Body
		}
		if own != nil && own.Pos() <= place && place < own.End() {
			body = own
		}
		return true
	})
	if body == nil {
		return false
	}
	if _, isCut := file.changes[body.Pos()]; !isCut {
		file.replace(body, fmt.Sprintf("{ %spanic(gabaritoGap(%q))\n}", usesOfOuterVariables(body), gapWords+message))
	}
	return true
}

// Go refuses a variable that nothing uses.
func usesOfOuterVariables(body *ast.BlockStmt) (uses string) {
	ast.Inspect(body, func(node ast.Node) bool {
		word, isWord := node.(*ast.Ident)
		if isWord && word.Name != "_" && word.Obj != nil && word.Obj.Kind == ast.Var && word.Obj.Pos() < body.Pos() {
			uses += "_ = " + word.Name + "; "
		}
		return true
	})
	return uses
}

// False unless every error is in a function of the tests.
func mendAll(folder, said string) bool {
	sources, errors := map[string]*source{}, compileError.FindAllStringSubmatch(said, -1)
	for _, file := range readSources(folder) {
		sources[filepath.Base(file.path)] = file
	}
	for _, found := range errors {
		line, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3])
		file := sources[filepath.Base(found[1])]
		if file == nil || line > file.places.LineCount() || !file.mend(line, column, found[4]) {
			return false
		}
	}
	for _, file := range sources {
		if len(file.changes) > 0 {
			file.save()
			// It ends the process, since a test may expect a panic.
			gap := "package %s\nimport \"os\"\nfunc gabaritoGap(why string) int { println(why); os.Exit(1); return 0 }\n"
			name := file.tree.Name.Name
			check(os.WriteFile(filepath.Join(folder, "gabarito_"+name+"_test.go"), []byte(fmt.Sprintf(gap, name)), 0o644))
		}
	}
	return len(errors) > 0
}

func goIn(folder string, words ...string) (string, error) {
	command := exec.Command("go", words...)
	// HOME is among the program's files, which each run would get.
	command.Dir, command.Env = folder, append(os.Environ(), "GOCACHE="+filepath.Join(os.TempDir(), "go-cache"))
	said, err := command.CombinedOutput()
	return string(said), err
}

// A go.mod that this Go refuses, such as one that a newer Go wrote, gives only the module's name.
func makeModule(folder, name string) {
	said, _ := goIn(folder, "env", "GOMOD")
	root, path := ".", strings.TrimSpace(said)
	if strings.HasSuffix(path, "go.mod") {
		if _, err := goIn(folder, "list", "-m"); err == nil {
			return
		}
		text, _ := os.ReadFile(path)
		if found := moduleName.FindSubmatch(text); found != nil {
			name = string(found[1])
		}
		root = filepath.Dir(path)
	}
	check(os.RemoveAll(filepath.Join(root, "go.mod")))
	if said, err := goIn(root, "mod", "init", name); err != nil {
		check(fmt.Errorf("%s%w", said, err))
	}
}

func build(folder, program string) {
	makeModule(folder, "program/"+sharePackage(folder))
	firstSaid := ""
	for mends := 0; ; mends++ {
		said, err := goIn(folder, "test", "-c", "-vet=off", "-buildvcs=false", "-gcflags=-e", "-o", program)
		if err == nil {
			return
		}
		if mends == 0 {
			firstSaid = said
		}
		if mends == mostMends || !mendAll(folder, said) {
			fmt.Fprint(os.Stderr, firstSaid)
			os.Exit(1)
		}
	}
}
