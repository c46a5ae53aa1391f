package bt_test

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/benchstubs"
	"github.com/bt-executor/bt_executor/internal/liveheap"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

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
			r, c := benchstubs.NewRegistry()
			tree := source.load(b, r)
			tree.TrackChanges(tracking)
			tickRunning(b, tree, 1000)
			fresh := *c
			b.ReportAllocs()
			b.ResetTimer()
			tickRunning(b, tree, b.N)
			b.ReportMetric(float64(fresh.Calls), "calls/1000ticks")
			b.ReportMetric(float64(fresh.Halts), "halts/1000ticks")
		})
	}
}

func BenchmarkTick(b *testing.B)        { benchmarkTick(b, false) }
func BenchmarkTrackedTick(b *testing.B) { benchmarkTick(b, true) }

func BenchmarkLoad(b *testing.B) {
	for _, source := range benchTrees(b) {
		b.Run(source.name, func(b *testing.B) {
			r, _ := benchstubs.NewRegistry()
			before := liveheap.Bytes()
			tree := source.load(b, r)
			kept := float64(liveheap.Bytes() - before)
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
		r, _ := benchstubs.NewRegistry()
		tree := source.load(t, r)
		if allocations := testing.AllocsPerRun(1, func() { tickRunning(t, tree, 100) }); allocations > 0 {
			t.Errorf("%s: %v allocations in 100 ticks", source.name, allocations)
		}
	}
}
