//go:build ros

package rcl

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/msgs"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

var partsOf = map[string][]string{
	"msg":    {""},
	"srv":    {"_Request", "_Response"},
	"action": {"_SendGoal_Request", "_SendGoal_Response", "_GetResult_Request", "_GetResult_Response", "_FeedbackMessage"},
}

// agree checks that the library describes a type as its installed C library does.
func agree(t *testing.T, library ros.Types, name string) {
	t.Helper()
	for _, part := range partsOf[contract.Must(ros.ParseTypeName(name, "")).Folder] {
		got, err := library.Message(name + part)
		if err != nil {
			t.Error(err)
			continue
		}
		want := contract.Must(installed.Message(name + part))
		equal(t, name+part, outline(got), outline(want))
		equal(t, name+part+"'s defaults", contract.Must(got.Complete(nil)), contract.Must(want.Complete(nil)))
	}
}

func outline(t *ros.MessageType) []any {
	lines := []any{t.Name, t.Constants}
	for _, f := range t.Fields {
		if lines = append(lines, f.TypeName(), f.Name); f.Kind == ros.Nested {
			lines = append(lines, outline(f.Message))
		}
	}
	return lines
}

func TestEmbeddedDefinitionsAreJazzys(t *testing.T) {
	if os.Getenv("ROS_DISTRO") != "jazzy" {
		t.Skip("this is not Jazzy")
	}
	library := msgdef.Embedded()
	for _, dir := range contract.Must(fs.ReadDir(msgs.Files, ".")) {
		t.Run(dir.Name(), func(t *testing.T) {
			interfacesOf(t, dir.Name()) // skips a package that is absent
			for _, file := range contract.Must(fs.Glob(msgs.Files, dir.Name()+"/*/*")) {
				agree(t, library, strings.TrimSuffix(file, path.Ext(file)))
			}
		})
	}
}

func TestDefinitionsAreReadAsROSReadsThem(t *testing.T) {
	library := msgdef.New()
	for _, pkg := range []string{"test_msgs", "sensor_msgs", "nav2_msgs"} {
		t.Run(pkg, func(t *testing.T) {
			for _, name := range interfacesOf(t, pkg) {
				if !strings.Contains(name, "Keyed") && !strings.Contains(name, "NestedKey") { // written in IDL
					agree(t, library, name)
				}
			}
		})
	}
}
