package lint

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// The rules also see trees that do not load, whose nodes have too many or too few children.
func TestCheckerAgreesWithTheLoaderOnDamagedTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	checker := Checker{Registry: testRegistry(t, nil)}
	path := filepath.Join(t.TempDir(), "t.xml")
	leaf := regexp.MustCompile(`<[^/<>]*></\w+>`)
	damaged := 0
	for range 1000 {
		xml := leaf.ReplaceAllStringFunc(randomNode(random, 2), func(element string) string {
			return pick(random, element, element, element, "", element+element, `<SubTree ID="Main"/>`, "<Drive>"+element+"</Drive>")
		})
		if err := os.WriteFile(path, document(xml), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := checker.Registry.LoadFile(path, bt.Options{})
		errors := slices.DeleteFunc(checker.Files(path), func(f Finding) bool { return f.Severity != Error })
		if want := Errors(err); !slices.Equal(errors, want) {
			t.Fatalf("%s\n got %v\nwant %v", xml, errors, want)
		}
		damaged += min(len(errors), 1)
	}
	if damaged < 100 {
		t.Errorf("only %d trees were damaged", damaged)
	}
}
