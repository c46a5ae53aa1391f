package msgdef_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/msgs"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

func TestEveryEmbeddedDefinitionLoads(t *testing.T) {
	library := msgdef.Embedded()
	files, err := fs.Glob(msgs.Files, "*/*/*")
	if err != nil || len(files) == 0 {
		t.Fatal("no embedded definitions:", err)
	}
	for _, file := range files {
		switch name := strings.TrimSuffix(file, path.Ext(file)); path.Ext(file) {
		case ".msg":
			_, err = library.Message(name)
		case ".srv":
			_, err = library.Service(name)
		default:
			_, err = ros.FindAction(library, name)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
