package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bt_executor": func() { Main(nil) }})
}

// runScripts runs the scripts in a folder. In them, `exits N ARGS...` runs the program and checks its status.
func runScripts(t *testing.T, folder string) {
	testscript.Run(t, testscript.Params{Dir: folder, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			status := 0
			if err := ts.Exec("bt_executor", args[1:]...); err != nil {
				_, scanErr := fmt.Sscanf(err.Error(), "exit status %d", &status)
				ts.Check(scanErr)
			}
			if strconv.Itoa(status) != args[0] {
				ts.Fatalf("exit status %d, want %s", status, args[0])
			}
		},
		"mkfifo": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(syscall.Mkfifo(ts.MkAbs(args[0]), 0o600))
		},
	}})
}

func TestCheck(t *testing.T) { runScripts(t, "testdata/check") }

func TestModel(t *testing.T) { runScripts(t, "testdata/model") }

// outputOf runs the program in this process.
func outputOf(args ...string) (stdout string, status int) {
	var out bytes.Buffer
	status = run(bt.NewRegistry(), args, &out, io.Discard)
	return out.String(), status
}

func TestCheckFindsNothingInOurOwnTrees(t *testing.T) {
	shipped, _ := filepath.Glob("../../config/trees/*")
	if out, status := outputOf(append([]string{"check", "--strict"}, shipped...)...); status != 0 {
		t.Errorf("status %d:\n%s", status, out)
	}
	examples, _ := filepath.Glob("../../examples/*/*.xml")
	for _, tree := range examples {
		// An example's Go nodes are not in this program.
		leaves, _ := filepath.Glob(filepath.Join(filepath.Dir(tree), "*leaves.yaml"))
		if out, status := outputOf(append([]string{"check", "--strict", "--allow-unknown", tree}, leaves...)...); status != 0 {
			t.Errorf("%s: status %d:\n%s", tree, status, out)
		}
	}
}

func TestCheckOnOtherProjectsTrees(t *testing.T) {
	const corpus = "../../../shared/trees"
	trees, _ := filepath.Glob(corpus + "/*/*.xml")
	projects, _ := filepath.Glob(corpus + "/*/*.btproj")
	if len(trees) == 0 {
		t.Skip("there are no trees in", corpus)
	}
	prefix := t.TempDir()
	share := filepath.Join(prefix, "share/cabot_bt/behavior_trees")
	if err := os.CopyFS(share, os.DirFS(corpus+"/cabot")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AMENT_PREFIX_PATH", prefix)
	for _, file := range append(trees, projects...) {
		out, status := outputOf("check", "--allow-unknown", file)
		missingSubtrees := 0
		for line := range strings.Lines(out) {
			// That product loads whole folders, and most of their files are not here.
			if strings.Contains(file, "moveit_pro") && strings.Contains(line, `" not found`) {
				missingSubtrees++
			} else if !strings.Contains(line, ": warning: ") {
				t.Errorf("%s", line)
			}
		}
		if status != min(missingSubtrees, 1) {
			t.Errorf("%s: status %d:\n%s", file, status, out)
		}
	}
}

func TestCheckReadsFilesAsEditorsSaveThem(t *testing.T) {
	const (
		leaves = "conditions:\n  TürOffen: {when: 'true'}\n"
		tree   = "<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Küche\">\n<Sequence>\n<TürOfen/>\n<TürOffen/>\n</Sequence>\n</BehaviorTree>\n</root>\n"
		want   = `tree.xml:4: unknown node "TürOfen"; did you mean "TürOffen"?` + "\n"
	)
	t.Chdir(t.TempDir())
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, files := range map[string][2]string{
		"plain":   {tree, leaves},
		"BOM":     {"\ufeff" + tree, "\ufeff" + leaves},
		"CRLF":    {crlf(tree), crlf(leaves)},
		"Latin-1": {`<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(tree, "ü", "\xfc"), leaves},
	} {
		for i, file := range []string{"tree.xml", "leaves.yaml"} {
			if err := os.WriteFile(file, []byte(files[i]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := outputOf("check", "tree.xml", "leaves.yaml"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	patrol, err := os.ReadFile("../../config/trees/patrol.xml")
	if err != nil {
		b.Fatal(err)
	}
	measure := func(name string, copies int, xml string) {
		args, folder := []string{"check", "--strict"}, b.TempDir()
		for i := range copies {
			args = append(args, filepath.Join(folder, fmt.Sprint(i, ".xml")))
			if err := os.WriteFile(args[len(args)-1], []byte(xml), 0o644); err != nil {
				b.Fatal(err)
			}
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if out, status := outputOf(args...); status != 0 {
					b.Fatal(out)
				}
			}
		})
	}
	const leg = `<ReactiveSequence><IsBatteryOK/><Script code="to := '1;2;0'"/><Sequence><NavigateToWaypoint waypoint="{to}"/></Sequence></ReactiveSequence>` + "\n"
	root := func(trees string) string { return `<root BTCPP_format="4">` + trees + `</root>` }
	tree := func(id int, body string) string {
		return fmt.Sprintf(`<BehaviorTree ID="T%d"><Sequence>%s</Sequence></BehaviorTree>`, id, body)
	}
	for _, size := range []int{100, 1000} {
		measure(fmt.Sprint(size, "files"), size, string(patrol))
		measure(fmt.Sprint(10*size, "nodes"), 1, root(tree(0, strings.Repeat(leg, 2*size))))
		chain := tree(0, leg)
		for i := 1; i < size; i++ {
			chain += tree(i, fmt.Sprintf(`%s<SubTree ID="T%d"/>`, leg, i-1))
		}
		measure(fmt.Sprint(size, "trees"), 1, root(chain))
	}
}
