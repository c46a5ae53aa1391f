// Package benchstubs holds the leaves of the benchmark trees, which do nothing but count.
package benchstubs

import "github.com/bt-executor/bt_executor/pkg/bt"

// Counts is the work that the stubs were given, to check against another engine's.
type Counts struct{ Calls, Halts int }

type fixed struct {
	*Counts
	status bt.Status
}

func (f *fixed) Start() (bt.Status, error) { f.Calls++; return f.status, nil }
func (f *fixed) Tick() (bt.Status, error)  { f.Calls++; return f.status, nil }
func (f *fixed) Halt()                     { f.Halts++ }

func copyType[T bt.PortValue](id string, c *Counts) bt.NodeType {
	return bt.NodeType{
		ID: id, Kind: bt.SyncAction, Ports: []bt.Port{bt.InPort[T]("in", ""), bt.OutPort[T]("out", "")},
		New: func(s *bt.Setup) (bt.Node, error) {
			in, out := bt.Reader[T](s, "in"), bt.Writer[T](s, "out")
			return bt.NodeFunc(func() (bt.Status, error) {
				c.Calls++
				value, err := in.Get()
				if err != nil {
					return bt.Failure, err
				}
				return bt.Success, out.Set(value)
			}), nil
		},
	}
}

// NewRegistry returns the built-in nodes and the stubs, with the counts that they add to.
func NewRegistry() (*bt.Registry, *Counts) {
	r, c := bt.NewRegistry(), &Counts{}
	fixedType := func(id string, kind bt.Kind, status bt.Status) bt.NodeType {
		return bt.NodeType{ID: id, Kind: kind, New: func(*bt.Setup) (bt.Node, error) { return &fixed{c, status}, nil }}
	}
	for _, t := range []bt.NodeType{
		fixedType("Busy", bt.Action, bt.Running), fixedType("Done", bt.SyncAction, bt.Success),
		fixedType("Yes", bt.Condition, bt.Success), fixedType("No", bt.Condition, bt.Failure),
		copyType[int32]("CopyInt", c), copyType[float64]("CopyReal", c), copyType[string]("CopyString", c),
	} {
		if err := r.Register(t); err != nil {
			panic(err)
		}
	}
	return r, c
}
