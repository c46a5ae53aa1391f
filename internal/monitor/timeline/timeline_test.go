package timeline

import (
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

func TestPrinter(t *testing.T) {
	tree := monitortest.Flat(2)
	tree.Nodes[1].File = "/robot/flat.xml"
	events := append(
		monitortest.At(0, monitortest.Load(tree), monitortest.Change(tree, 1, "SUCCESS", "")),
		monitortest.At(61.5, monitortest.Change(tree, 1, "FAILURE", "low\x1b[2J"),
			journal.Event{Kind: journal.KindNode, Node: 99, Name: "Stray", Status: "SUCCESS"},
			journal.Event{Kind: journal.KindNotice, Level: journal.Warning, Reason: "slow"})...)
	night, _ := ParseWindow("03:00", "")
	for name, c := range map[string]struct {
		options Options
		want    string
	}{
		"default": {Options{}, `
   0.000s  loaded tree Flat from flat.xml (2 nodes, content 2)
  61.500s  Check1 failed: low\x1b[2J
  61.500s  warning: slow
`},
		"all, in a window": {Options{All: true, Dates: true, Window: night}, `
2026-05-17 03:00:01.500  Check1 failed: low\x1b[2J  [node 1, flat.xml:1]
2026-05-17 03:00:01.500  Stray succeeded
2026-05-17 03:00:01.500  warning: slow
`},
	} {
		var out strings.Builder
		printer := NewPrinter(&out, c.options)
		for _, event := range events {
			printer.Observe(event)
		}
		if got := "\n" + out.String(); got != c.want {
			t.Errorf("%s: got%swant%s", name, got, c.want)
		}
	}
}

func TestRunsAreSetApartWhateverTheyBeginWith(t *testing.T) {
	var out strings.Builder
	printer := NewPrinter(&out, Options{})
	for range 2 {
		printer.Add(&recording.Record{Fresh: true, Kind: journal.KindInput})
		printer.Observe(journal.Event{Kind: journal.KindPhase, Status: journal.PhaseIdle})
	}
	if want := "   0.000s  idle\n\n   0.000s  idle\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestWindow(t *testing.T) {
	date := monitortest.Start.Add(90 * time.Second) // 03:00:30 on the robot, 01:00:30 in UTC
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"", "", true}, {"3:00", "3:00", true}, {"01:00", "01:01", false}, {"03:00:31", "", false},
		{"23:00", "04:00", true}, {"23:00", "02:00", false}, {"03:00:40", "03:00", false},
		{"2026-05-17", "2026-05-17", true}, {"2026-05-18", "", false}, {"2026-05-16T23:00", "2026-05-17 03:00:29", false},
	} {
		window, err := ParseWindow(c.from, c.to)
		if got := window.Contains(date); got != c.want || err != nil {
			t.Errorf("from %q to %q: got %v, %v", c.from, c.to, got, err)
		}
	}
	if _, err := ParseWindow("", "3 am"); err == nil {
		t.Error("3 am was accepted")
	}
}
