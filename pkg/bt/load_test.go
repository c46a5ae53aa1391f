package bt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

func TestAllErrorsComeInOneRun(t *testing.T) {
	_, err := newWorld(nil).Load("t.xml", []byte(`<root BTCPP_format="4" main_tree_to_execute="Main">
<!-- two -- lines
-->
<BehaviorTree ID="Main">
  <Sequnce>
    <ReadInt inn="1" _skipIf="a and b"/>
    <Repeat num_cycle="2"><Sync name="a" name="b"/></Repeat>
    <Timeout msec="-1"><Sleep msec="2.9"/></Timeout>
    <SubTree ID="Dock"/><SubTree ID="Dock"/>
    <SubTree ID="Dok"/>
    <WhileDoElse><Dock/></WhileDoElse>
    <Parallel success_threshold="1"><SequenceStar><Sync/></SequenceStar></Parallel>
  </Sequnce>
</BehaviorTree>
<BehaviorTree ID="Dock"><Script code="x := 99999999999999999999"/></BehaviorTree>
<BehaviorTree ID="Dock"><Sync/></BehaviorTree>
<BehaviorTree ID="Unused"><Inverter/></BehaviorTree>
</root>`), bt.Options{})
	want := `t.xml:5: unknown node "Sequnce"; did you mean "Sequence"?
t.xml:6: ReadInt has no port "inn"; did you mean "in"?
t.xml:6: _skipIf="a and b": expected an operator or ";" but found "and" (write &&) at character 3
t.xml:7: <Sync> has the attribute name twice
t.xml:7: Repeat has no port "num_cycle"; did you mean "num_cycles"?
t.xml:8: Sleep: port msec: "2.9" is not a whole number
t.xml:8: Timeout: msec cannot be -1
t.xml:10: subtree "Dok" not found; did you mean "Dock"?
t.xml:11: WhileDoElse needs 2 or 3 children, but has 1
t.xml:11: unknown node "Dock"; call that tree with <SubTree ID="Dock"/>
t.xml:12: Parallel has no port "success_threshold"; it is from version 3, and version 4 has success_count
t.xml:12: unknown node "SequenceStar"; it is from version 3, and version 4 has SequenceWithMemory
t.xml:15: code="x := 99999999999999999999": the number "99999999999999999999" is too large at character 6
t.xml:16: the tree "Dock" is already defined at t.xml:15
t.xml:17: Inverter needs exactly 1 child, but has 0`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v", err)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.300v\nwant %s", err, want)
	}
}

func TestLoadErrors(t *testing.T) {
	for xml, want := range map[string]string{
		"<Sequence>\n<Sync>\n</Sequence>":       "t.xml:3: found </Sequence>, but <Sync> from line 2 is still open",
		"<root>\n<BehaviorTree>":                "t.xml:2: <BehaviorTree> is never closed",
		"<Sync name=“a”/>":                      "t.xml:1: the value of name needs straight quotes",
		"\n\n<Sync name=\"caf\xe9\"/>":          "t.xml:3: the text is not UTF-8",
		"\n\n<Sync name=\"&#1;\"/>":             "t.xml:3: illegal character code",
		"<root/>\n<root/>":                      "t.xml:2: there is more after </root>",
		`<root BTCPP_format="5"/>`:              "only 3 and 4 are supported",
		`<Sync _recheck="no"/>`:                 `_recheck: "no" is not true or false`,
		`<ReadReal in="1,5"/>`:                  `"1,5" is not a number`,
		`<SubTree ID="Main"/>`:                  `the tree "Main" calls itself`,
		`<ForEach item="{i}"><Sync/></ForEach>`: "ForEach needs the port items",
		`<root><BehaviorTree ID="A"><Sync/></BehaviorTree><BehaviorTree ID="B"><Sync/></BehaviorTree></root>`: "the trees are A, B",
	} {
		_, err := newWorld(nil).Load("t.xml", document(xml), bt.Options{})
		expectError(t, err, want)
	}
}

func TestWarnings(t *testing.T) {
	for xml, want := range map[string]string{
		`<Sync _failureif="x" _description="d"/>`:      `t.xml:1: the attribute _failureif is ignored; did you mean "_failureIf"?`,
		`<SubTree ID="S" __shared_blackboard="true"/>`: "t.xml:1: __shared_blackboard is from version 3 and is ignored in this version 4 file; write _autoremap",
		`<root><BehaviorTree><SubTree ID="S" p="goal"/></BehaviorTree></root>`: `t.xml:1: p="goal" means the key {goal} in version 3 ` +
			`and a literal value in version 4, and is read as version 3; add BTCPP_format="3" or "4" to <root>`,
		`<root><BehaviorTree><SequenceStar><SubTree ID="S" p="goal"/></SequenceStar></BehaviorTree></root>`: "",

		`<root><BehaviorTree _failureIf="x"><Sync/></BehaviorTree></root>`:                           "t.xml:1: _failureIf is ignored on <BehaviorTree>; put _failureIf on the tree's top node",
		`<root><BehaviorTree onHalted="x"><Sync/></BehaviorTree></root>`:                             "t.xml:1: onHalted is ignored on <BehaviorTree>; put _onHalted on the tree's top node",
		`<root><BehaviorTree _autoremap="1"><Sync/></BehaviorTree></root>`:                           "t.xml:1: _autoremap is ignored on <BehaviorTree>; put _autoremap on the SubTree that calls the tree",
		`<root _while="x"><BehaviorTree><Sync/></BehaviorTree></root>`:                               "t.xml:1: _while is ignored on <root>; put _while on the tree's top node",
		`<root><BehaviorTree _recheck="false" _skipIf="" _fullpath=""><Sync/></BehaviorTree></root>`: "",
	} {
		d, err := bt.Parse("t.xml", document(xml), bt.Options{})
		must(err)
		if got := d.Warnings().Error(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "<root BTCPP_format=\"4\">\n<!-- é -->\n<BehaviorTree ID=\"Büro\">\n" +
		"<ReadString name = 'prüfen' in=\"a<b & 'é'\n&amp;]]>\" _post=\"größe := 1\"/>\n</BehaviorTree>\n</root>\n"
	declared := func(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` + clean }
	encoded := func(e encoding.Encoding, text string) string {
		bytes, err := e.NewEncoder().String(text)
		must(err)
		return bytes
	}
	for name, xml := range map[string]string{
		"clean":             clean,
		"BOM":               "\ufeff" + declared("utf-8"),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"Latin-1":           encoded(charmap.ISO8859_1, declared("iso-8859-1")),
		"Windows-1252":      encoded(charmap.Windows1252, declared("windows-1252")),
		"UTF-16LE":          encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), declared("UTF-16")),
		"UTF-16BE":          encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"stale declaration": declared("UTF-16"),
		"DOCTYPE":           "  <!DOCTYPE root>" + clean + "\x1a",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(nil)
			tree, err := w.Load("t.xml", []byte(xml), bt.Options{})
			if err != nil {
				t.Fatal(err)
			}
			status, err := tree.Tick(0)
			size, _ := tree.Get("größe")
			got := fmt.Sprint(tree.ID(), " ", tree.Nodes()[0].Line, status, err, size, w.events)
			if want := "Büro 4 SUCCESS <nil> 1 [read prüfen s:a<b & 'é'\n&]]>]"; got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(os.MkdirAll(filepath.Dir(name), 0o750))
		must(os.WriteFile(name, []byte(text), 0o600))
	}
}

func including(id string, includes ...string) string {
	xml := `<root BTCPP_format="4">`
	for _, include := range includes {
		xml += "\n<include " + include + "/>"
	}
	return xml + `<BehaviorTree ID="` + id + `"><AlwaysSuccess/></BehaviorTree></root>`
}

func TestIncludes(t *testing.T) {
	writeFiles(t, map[string]string{
		"main.xml":               including("Main", `path="sub/a.xml"`, `path="shared.xml"`, `ros_pkg="pkg" path="p.xml"`),
		"sub/a.xml":              including("A", `path="../shared.xml"`),
		"shared.xml":             including("Shared"),
		"prefix/share/pkg/p.xml": including("P"),
		"loop.xml":               including("Loop", `path="sub/back.xml"`),
		"sub/back.xml":           including("Back", `path="../loop.xml"`),
		"bad.xml":                including("Bad", `path="missing.xml"`, `path="sub"`, `ros_pkg="nope" path="x"`, `path="private.txt"`, `path="other.xml"`),
		"private.txt":            "hunter2 <root>",
		"other.xml":              "<hunter2 a=b>",
	})
	t.Setenv("AMENT_PREFIX_PATH", "elsewhere:prefix")
	d, err := bt.ReadFile("main.xml", bt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if main, _ := d.MainTree(); main != "Main" || !slices.Equal(d.TreeIDs(), []string{"Shared", "A", "P", "Main"}) {
		t.Errorf("got %s of %v", main, d.TreeIDs())
	}
	must(os.WriteFile("shared.xml", []byte(including("Other")), 0o600))
	if again, _ := bt.ReadFile("main.xml", bt.Options{}); again.Hash() == d.Hash() {
		t.Error("the hash ignores included files")
	}

	_, err = bt.ReadFile("loop.xml", bt.Options{})
	expectError(t, err, "sub/back.xml:2: loop.xml includes itself")
	_, err = bt.ReadFile("bad.xml", bt.Options{})
	if want := `bad.xml:2: cannot include missing.xml: no such file or directory
bad.xml:3: cannot include sub: it is not a regular file
bad.xml:4: the package "nope" is not on AMENT_PREFIX_PATH; source its workspace
other.xml:1: not a behavior tree file: it does not start with <root>
private.txt:1: not a behavior tree file: it does not start with <root>`; err == nil || err.Error() != want {
		t.Errorf("got\n%v", err)
	}
}

func TestModels(t *testing.T) {
	d, err := bt.Parse("t.xml", []byte(`<root><TreeNodesModel><Action ID="Go" editable="true">
		<input_port name="to" type="std::vector<int>" default="1">Where &amp; how</input_port><output_port name="took"/>
		</Action></TreeNodesModel></root>`), bt.Options{})
	must(err)
	ports := d.Models()[0].Ports
	if got := fmt.Sprint(ports[0].Type, " ", *ports[0].Default, " ", ports[0].Description, " ", ports[1].Direction == bt.Out); got != "std::vector<int> 1 Where & how true" {
		t.Error(got)
	}
}

func TestAllowUnknown(t *testing.T) {
	allow := bt.Options{AllowUnknown: true}
	_, err := newWorld(nil).load(t, `<Mine a="1"><ForEach vector_in="{v}"><Theirs/></ForEach></Mine>`, allow).Tick(0)
	expectError(t, err, "Mine is not declared")
	_, err = newWorld(nil).Load("t.xml", document(`<Mine><ReadInt inn="1"/></Mine>`), allow)
	expectError(t, err, `no port "inn"`)
}

// chain returns trees Main, T1, T2 ... each of which is body with calls to the next in place of @.
func chain(length int, body string) string {
	var xml strings.Builder
	for i := range length {
		if i > 0 {
			fmt.Fprintf(&xml, `<BehaviorTree ID="T%d">`, i)
		}
		xml.WriteString(strings.ReplaceAll(body, "@", fmt.Sprintf(`<SubTree ID="T%d"/>`, i+1)))
		xml.WriteString(map[bool]string{true: "|||", false: "</BehaviorTree>"}[i == 0])
	}
	return xml.String() + fmt.Sprintf(`<BehaviorTree ID="T%d"><AlwaysFailure/></BehaviorTree>`, length)
}

func TestLimits(t *testing.T) {
	many := strings.Repeat
	keys := strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), "+")
	for want, xml := range map[string]string{
		"250000 blackboard keys":    chain(14, `<Sequence _skipIf="`+keys+`">@@</Sequence>`),
		"limit of 16 MiB":           many(" ", 17<<20),
		"more elements than":        "<Sequence>" + many("<A/>", 250_000) + "</Sequence>",
		"limit of 5000":             many("<Inverter>", 100_000),
		"limit of 4096 levels":      chain(5000, "@"),
		"limit of 200000 nodes":     chain(60, "<Sequence>@@</Sequence>"),
		"8 MiB of attributes":       chain(10, `<Sequence _note="`+many("x", 20_000)+`">@@</Sequence>`),
		"128 MiB of node paths":     `<SubTree ID="S" name="` + many("x", 1<<20) + `"/>|||<BehaviorTree ID="S"><Sequence>` + many("<Sync/>", 200) + `</Sequence></BehaviorTree>`,
		"limit of 200 at character": `<Script code="` + many("(", 60_000) + `"/>`,
		"limit of 65536 bytes":      `<Script code="` + many("(", 200_000) + `"/>`,
		"stopped after 1000 errors": "<Sequence>" + many("<A/>\n", 2000) + "</Sequence>",
	} {
		_, err := newWorld(nil).Load("t.xml", document(xml), bt.Options{})
		expectError(t, err, want)
	}

	files := map[string]string{}
	for i := range 1002 {
		files[fmt.Sprint(i, ".xml")] = including(fmt.Sprint("T", i), fmt.Sprintf(`path="%d.xml"`, i+1))
	}
	writeFiles(t, files)
	_, err := bt.ReadFile("0.xml", bt.Options{})
	expectError(t, err, "more included files than the limit")
}

func TestLoopsWithinATickAreBounded(t *testing.T) {
	tree := newWorld(nil).load(t, chain(30, `<RecoveryNode number_of_retries="1000">@<AlwaysSuccess/></RecoveryNode>`), bt.Options{})
	status, err := tree.Tick(0)
	if _, wantsTick := tree.NextWake(); status != bt.Running || !wantsTick {
		t.Errorf("got %v, %v", status, err)
	}
}

func TestALongScriptCountsTowardsALoopsWork(t *testing.T) {
	code := "n += " + strings.Repeat("0+", 8000) + "1"
	tree, err := bt.NewRegistry().Load("t.xml", []byte(`<root BTCPP_format="3"><BehaviorTree><Repeat num_cycles="5000"><Script code="`+code+`"/></Repeat></BehaviorTree></root>`),
		bt.Options{Blackboard: map[string]bt.Value{"n": bt.Int(0)}})
	must(err)
	if status, err := tree.Tick(0); status != bt.Running {
		t.Errorf("got %v, %v; want a yield", status, err)
	}
}

func TestScriptsWorkOnLimitedDataInATick(t *testing.T) {
	halfMiB := "x := 'aaaaaaaa';" + strings.Repeat("x := x + x;", 16)
	for name, code := range map[string]string{
		"a list that doubles": "x := split('a,b', ',');" + strings.Repeat("x := concat(x, x);", 40),
		"many texts":          halfMiB + strings.Repeat("y := x + 'b';", 200),
		"many lists":          halfMiB + strings.Repeat("y := split(x, '');", 200),
	} {
		_, err := newWorld(nil).load(t, `<Script code="`+code+`"/>`, bt.Options{}).Tick(0)
		if err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	tree := newWorld(nil).load(t, `<Script code="`+halfMiB+`"/>`, bt.Options{})
	for range 100 {
		if _, err := tree.Tick(0); err != nil {
			t.Fatalf("each tick has its own limit, but got %v", err)
		}
	}
}

// TestOtherProjectsTrees needs a folder of real trees beside the repository.
func TestOtherProjectsTrees(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/trees/*/*.xml")
	if len(files) == 0 {
		t.Skip("there are no trees in ../shared/trees")
	}
	o := bt.Options{AllowUnknown: true, FindPackage: func(string) (string, error) { return "elsewhere", nil }}
	for _, file := range files {
		d, err := bt.ReadFile(file, o)
		if d == nil {
			t.Fatal(err)
		}
		errs, _ := bt.NewRegistry().Survey(d, o, nil, func([]bt.NodeInfo) {}).(bt.Errors) //nolint:errorlint // Survey promises Errors
		for _, err := range errs {
			if !strings.Contains(err.Message, "not found") && !strings.HasPrefix(err.Message, "cannot include elsewhere") {
				t.Error(err)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	for i, c := range readCorpus(f) {
		if i%40 == 0 {
			f.Add([]byte(c.XML))
		}
	}
	f.Add([]byte("\ufeff<?xml encoding='latin1'?><!DOCTYPE a><root><TreeNodesModel><Action ID='A'><input_port name='p'><![CDATA[&]]>&#x41;</input_port></Action></TreeNodesModel></root>"))
	f.Add([]byte(`<root><BehaviorTree><SequenceStar><RecoveryNode><ForEach items="a;b" item="i"><A x="${i}"/></ForEach><Throttle period="1"><Sleep msec="1"/></Throttle></RecoveryNode></SequenceStar></BehaviorTree></root>`))
	f.Fuzz(func(t *testing.T, xml []byte) {
		if strings.Contains(strings.ReplaceAll(string(xml), "\x00", ""), "include") {
			t.Skip("it would read files of the machine")
		}
		for _, allow := range []bool{false, true} {
			tree, err := newWorld(nil).Load("t.xml", xml, bt.Options{AllowUnknown: allow})
			if err != nil {
				continue
			}
			tree.TrackChanges(true)
			tree.Nodes()
			for range 3 {
				if _, err := tree.Tick(0); err != nil && strings.Contains(err.Error(), ": panic: ") {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestAnOutputWithoutBracesIsNotBound(t *testing.T) {
	for xml, want := range map[string]bool{
		`<Measure out="d"/>`:   false,
		`<Measure out="{d}"/>`: true,
		`<root BTCPP_format="3"><BehaviorTree><Measure out="d"/></BehaviorTree></root>`: true,
	} {
		r := bt.NewRegistry()
		must(r.Register(bt.NodeType{ID: "Measure", Ports: []bt.Port{bt.OutPort[int]("out", "")}, New: func(s *bt.Setup) (bt.Node, error) {
			if got := s.Bound("out"); got != want {
				t.Errorf("%s: bound is %v", xml, got)
			}
			return bt.NodeFunc(nil), nil
		}}))
		_, err := r.Load("t.xml", document(xml), bt.Options{})
		must(err)
	}
}
