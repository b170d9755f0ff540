// Takes `build` or `run`, a folder for the test programs, and the teacher's files. A run reports each test to the
// grader. A test that has subtests is not one itself: each of them is.

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const mostLines = 40

var (
	// The program may have left a line open before either.
	heading = regexp.MustCompile(`=== (RUN|CONT|NAME|PAUSE) +(\S*)$`)
	result  = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	logged  = regexp.MustCompile(`^\s*\w+_test\.go:\d+: (.*)`)
	missing = regexp.MustCompile(`^undefined: (?:\w+\.)?(\w+)|has no field or method (\w+)`)
	events  = os.NewFile(3, "events")
)

type test struct {
	name, result string
	said         []string
	subtests     []*test
}

// What one process told, with its tests in the order of their starts.
type transcript struct {
	tests  []*test
	byName map[string]*test
	// What came before any test, and all from a panic or a gap on.
	ending []string
	status syscall.WaitStatus
}

// Not with 127, which would stop a class for what one hand-in may have caused.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func tell(fields ...string) { fmt.Fprintln(events, strings.Join(fields, "\t")) }

func (run *transcript) add(name string) {
	own := &test{name: name}
	for above := filepath.Dir(name); above != "." && above != "/"; above = filepath.Dir(above) {
		if parent := run.byName[above]; parent != nil {
			parent.subtests = append(parent.subtests, own)
			break
		}
	}
	run.tests, run.byName[name] = append(run.tests, own), own
}

func execute(folder, program, pattern string) *transcript {
	command := exec.Command(program, "-test.v", "-test.run="+pattern)
	output, err := command.StdoutPipe()
	check(err)
	command.Dir, command.Stderr = folder, command.Stdout
	check(command.Start())
	run, reader := &transcript{byName: map[string]*test{}}, bufio.NewReader(output)
	lines, isEnding := &run.ending, false
	for err == nil {
		var line string
		line, err = reader.ReadString('\n')
		line = strings.TrimSuffix(line, "\n")
		if found := heading.FindStringSubmatch(line); found != nil {
			if found[1] == "RUN" && run.byName[found[2]] == nil {
				run.add(found[2])
			}
			if own := run.byName[found[2]]; own != nil {
				lines, isEnding = &own.said, false
			}
		} else if found := result.FindStringSubmatch(line); found != nil {
			if own := run.byName[found[2]]; own != nil && own.result != "FAIL" {
				own.result = found[1]
			}
		} else if !isEnding && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.Contains(line, gapWords)) {
			run.ending, lines, isEnding = []string{line}, &run.ending, true
		} else if isKept := len(*lines) < mostLines || (len(*lines) < 2*mostLines && logged.MatchString(line)); isKept && line != "" && line != "FAIL" && line != "PASS" {
			*lines = append(*lines, line)
		}
	}
	_ = command.Wait()
	run.status = command.ProcessState.Sys().(syscall.WaitStatus)
	return run
}

func fail(name string, said []string) {
	summary := ""
	for _, line := range said {
		if found := logged.FindStringSubmatch(line); found != nil && summary == "" {
			summary = found[1]
		} else if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			summary = strings.TrimSuffix(line, " [recovered]")
			break
		}
	}
	tell("fail", name, summary)
	for _, line := range said {
		tell("say", line)
	}
}

// A test that fails by itself, and not through one of its subtests, takes them all with it.
func (run *transcript) failureAround(own *test) *test {
	for above := own.name; above != "." && above != "/"; above = filepath.Dir(above) {
		outer := run.byName[above]
		if outer == nil || outer.result != "FAIL" {
			continue
		}
		isThroughSubtest := false
		for _, inner := range outer.subtests {
			isThroughSubtest = isThroughSubtest || inner.result == "FAIL"
		}
		if !isThroughSubtest {
			return outer
		}
	}
	return nil
}

// False if the run does not tell.
func (run *transcript) report(name string, own *test) bool {
	if failed := run.failureAround(own); failed != nil {
		if run.status.ExitStatus() > 1 && own == run.tests[len(run.tests)-1] {
			failed.said = append(failed.said, run.ending...)
		}
		fail(name, failed.said)
	} else if own.result == "PASS" || own.result == "SKIP" {
		tell(strings.ToLower(own.result), name)
	} else {
		return false
	}
	return true
}

// Go tells of subtests only when their parent ends, so those that a crash left untold run again, each alone.
func runAll(folder, program, prefix string) {
	run := execute(folder, program, "")
	for _, own := range run.tests {
		if len(own.subtests) == 0 && !run.report(prefix+own.name, own) {
			runOne(folder, program, prefix, own.name)
		}
	}
	// Tests may be left that it never got to.
	if len(run.tests) == 0 || run.status.ExitStatus() > 1 || strings.Contains(strings.Join(run.ending, ""), gapWords) {
		tell("note", "", append(run.ending, "")[0])
		for _, line := range run.ending {
			tell("say", line)
		}
	}
}

func runOne(folder, program, prefix, name string) {
	tell("start", prefix+name)
	run := execute(folder, program, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	own := run.byName[name]
	if own == nil {
		own = &test{name: name}
	}
	if run.report(prefix+name, own) {
		return
	}
	ending := strings.Join(run.ending, "\n")
	if parts := strings.SplitN(ending, gapWords, 2); len(parts) == 2 {
		if found := missing.FindStringSubmatch(parts[1]); found != nil {
			tell("missing", prefix+name, found[1]+found[2])
		} else {
			tell("fail", prefix+name, parts[1])
		}
	} else if strings.HasPrefix(ending, "panic: ") || strings.HasPrefix(ending, "fatal error: ") {
		fail(prefix+name, run.ending)
	} else if run.byName[name] == nil && len(run.tests) > 0 && run.tests[0].result != "" {
		tell("skip", prefix+name)
	} else {
		// With no result, the grader says that the program ended in the middle of the test.
		fmt.Fprintln(os.Stderr, strings.Join(append(own.said, run.ending...), "\n"))
		os.Exit(1)
	}
}

func foldersOfTests(files []string) (folders []string) {
	seen := map[string]bool{}
	for _, file := range files {
		if folder := filepath.Dir(file); strings.HasSuffix(file, "_test.go") && !seen[folder] {
			seen[folder], folders = true, append(folders, folder)
		}
	}
	return folders
}

func main() {
	folders := foldersOfTests(os.Args[3:])
	programOf := func(index int) string { return filepath.Join(os.Args[2], strconv.Itoa(index)+".test") }
	if os.Args[1] == "build" {
		check(os.MkdirAll(os.Args[2], 0o755))
		for index, folder := range folders {
			build(folder, programOf(index))
		}
		return
	}
	syscall.CloseOnExec(3)
	listing, err := os.ReadFile(os.Getenv("GABARITO_TESTS"))
	check(err)
	tell("ready", "")
	for index, folder := range folders {
		prefix := ""
		if len(folders) > 1 {
			prefix = folder + ":"
		}
		if len(listing) == 0 {
			runAll(folder, programOf(index), prefix)
		}
		for _, name := range strings.Fields(string(listing)) {
			if strings.HasPrefix(name, prefix) {
				runOne(folder, programOf(index), prefix, strings.TrimPrefix(name, prefix))
			}
		}
	}
}
