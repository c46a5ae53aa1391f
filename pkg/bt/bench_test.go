package bt_test

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// counters is the work that the benchmark's stubs were given, to check against another engine's.
type counters struct{ calls, halts int }

type counted struct {
	*counters
	status bt.Status
}

func (c *counted) Start() (bt.Status, error) { c.calls++; return c.status, nil }
func (c *counted) Tick() (bt.Status, error)  { c.calls++; return c.status, nil }
func (c *counted) Halt()                     { c.halts++ }

func copyType[T bt.PortValue](id string, c *counters) bt.NodeType {
	return bt.NodeType{
		ID: id, Kind: bt.SyncAction, Ports: []bt.Port{bt.InPort[T]("in", ""), bt.OutPort[T]("out", "")},
		New: func(s *bt.Setup) (bt.Node, error) {
			in, out := bt.Reader[T](s, "in"), bt.Writer[T](s, "out")
			return bt.NodeFunc(func() (bt.Status, error) {
				c.calls++
				value, err := in.Get()
				if err != nil {
					return bt.Failure, err
				}
				return bt.Success, out.Set(value)
			}), nil
		},
	}
}

func benchRegistry() (*bt.Registry, *counters) {
	r, c := bt.NewRegistry(), &counters{}
	fixed := func(id string, kind bt.Kind, status bt.Status) bt.NodeType {
		return bt.NodeType{ID: id, Kind: kind, New: func(*bt.Setup) (bt.Node, error) { return &counted{c, status}, nil }}
	}
	for _, t := range []bt.NodeType{
		fixed("Busy", bt.Action, bt.Running), fixed("Done", bt.SyncAction, bt.Success),
		fixed("Yes", bt.Condition, bt.Success), fixed("No", bt.Condition, bt.Failure),
		copyType[int32]("CopyInt", c), copyType[float64]("CopyReal", c), copyType[string]("CopyString", c),
	} {
		must(r.Register(t))
	}
	return r, c
}

// benchTree is a tree from BT_BENCH_DIR or testdata/bench. It answers RUNNING on every tick.
type benchTree struct {
	name string
	xml  []byte
}

func benchTrees(t testing.TB) []benchTree {
	t.Helper()
	dir := fromRepositoryRoot(cmp.Or(os.Getenv("BT_BENCH_DIR"), "testdata/bench"))
	files, _ := filepath.Glob(filepath.Join(dir, "*.xml"))
	if len(files) == 0 {
		t.Fatalf("there are no trees in %s", dir)
	}
	var trees []benchTree
	for _, file := range files {
		xml, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		trees = append(trees, benchTree{filepath.Base(file), xml})
	}
	return trees
}

func (b benchTree) load(t testing.TB, r *bt.Registry) *bt.Tree {
	tree, err := r.Load(b.name, b.xml, bt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func tickRunning(t testing.TB, tree *bt.Tree, ticks int) {
	for i := range ticks {
		if status, err := tree.Tick(time.Duration(i)); status != bt.Running {
			t.Fatalf("tick %d gave %v, %v", i, status, err)
		}
		tree.Changes()
	}
}

func benchmarkTick(b *testing.B, tracking bool) {
	for _, source := range benchTrees(b) {
		b.Run(source.name, func(b *testing.B) {
			r, c := benchRegistry()
			tree := source.load(b, r)
			tree.TrackChanges(tracking)
			tickRunning(b, tree, 1000)
			fresh := *c
			b.ReportAllocs()
			b.ResetTimer()
			tickRunning(b, tree, b.N)
			b.ReportMetric(float64(fresh.calls), "calls/1000ticks")
			b.ReportMetric(float64(fresh.halts), "halts/1000ticks")
		})
	}
}

func BenchmarkTick(b *testing.B)        { benchmarkTick(b, false) }
func BenchmarkTrackedTick(b *testing.B) { benchmarkTick(b, true) }

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // pools outlive one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkLoad(b *testing.B) {
	for _, source := range benchTrees(b) {
		b.Run(source.name, func(b *testing.B) {
			r, _ := benchRegistry()
			before := liveHeap()
			tree := source.load(b, r)
			kept := liveHeap() - before
			runtime.KeepAlive(tree)
			b.ReportAllocs()
			for b.Loop() {
				source.load(b, r)
			}
			b.ReportMetric(kept/1024, "heap-KiB")
		})
	}
}

func TestTicksDoNotAllocate(t *testing.T) {
	for _, source := range benchTrees(t) {
		r, _ := benchRegistry()
		tree := source.load(t, r)
		if allocations := testing.AllocsPerRun(1, func() { tickRunning(t, tree, 100) }); allocations > 0 {
			t.Errorf("%s: %v allocations in 100 ticks", source.name, allocations)
		}
	}
}
